#pragma once

#include <span>
#include <vector>

#include "import/tensorflow/flow_graph.h"

namespace rp::tensorflow {

// What becomes one step of a region's graph: a node of the region itself, or all nodes of a loop or conditional in it.
struct Unit {
  int construct = 0;  // Region::construct; 0 for a single node.
  std::vector<int> nodes;
};

// Groups `nodes`, which are within `region`, and orders the groups so that they can run.
Status find_units(const FlowGraph& flow, std::span<const int> nodes, int region, std::vector<Unit>& units);

}  // namespace rp::tensorflow
