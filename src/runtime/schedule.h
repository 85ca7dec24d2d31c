// Cuts a graph into stages, once and for all shapes. A stage is one host node, or a run of tensor nodes that can be
// planned from what is known when it starts.
#pragma once

#include <vector>

#include "graph/graph.h"
#include "runtime/memory_layout.h"

namespace rp {

struct StageSpec {
  size_t first_node = 0;
  size_t end_node = 0;
  bool is_host = false;

  // A host stage has its node's operands. A planned one has those that cross its borders, without constants.
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
  // The inputs whose values a plan depends on, not only their shapes.
  std::vector<bool> keyed_by_value;
  // The outputs that anything reads. A planned stage has no others.
  std::vector<bool> wanted_outputs;
  Ports ports;
};

struct Schedule {
  std::vector<StageSpec> stages;
  // By node: a shape depends on its results, so they must be folded however large they are.
  std::vector<bool> must_fold;
};

struct ScheduleOptions {
  bool is_entry = false;          // The user owns the inputs and holds the addresses of the outputs.
  bool preserve_tensors = false;  // Every value leaves its stage.
};

Schedule make_schedule(const Graph& graph, ScheduleOptions options);

}  // namespace rp
