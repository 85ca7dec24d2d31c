// The nodes of a GraphDef or of one function, and the structure that TensorFlow 1 leaves implicit in them: which loop
// or branch each node runs in, and which tensors are only other names for one value.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "graph/limits.h"
#include "import/tensorflow/operator_table.h"

namespace rp::tensorflow {

// An output of a node.
struct Endpoint {
  static constexpr int kControl = -1;
  int node = -1;
  int port = 0;

  auto operator<=>(const Endpoint&) const = default;
};

// The whole graph, a loop, or one side of a conditional.
struct Region {
  int parent = -1;
  int depth = 0;
  int construct = 0;  // The first of the regions that make up its loop or conditional; they are consecutive.
  int sides = 0;      // 0 for a loop.
  bool by_index = false;
  Endpoint selector;        // What chooses the side, or the loop's condition.
  int condition_node = -1;  // A loop's LoopCond.
};

struct FlowNode {
  NodeDef def;
  const OperatorEntry* entry = nullptr;  // Null for an unknown operator, or the name of a function.
  Role role = Role::kOperator;

  std::vector<Endpoint> inputs;  // As the file has them, control edges last.
  // Where the data inputs come from, past all aliases. A Merge has one for each side, in order. A loop variable has its
  // first and its next value.
  std::vector<Endpoint> sources;
  int region = 0;      // That its outputs are in.
  int home = 0;        // That it belongs to: deeper for a Merge or an Exit, and for a Switch its first side.
  int only_port = -1;  // Of a Switch on a constant.
  bool dead = false;   // On a side that a constant never chooses.

  // False for what adds nothing to the model.
  bool computes() const;
};

class FlowGraph {
 public:
  // In a function, the outputs of a node are named "node:output:index", and not "node:index".
  FlowGraph(const GraphLimits& limits, bool is_function) : limits_(limits), is_function_(is_function) {}

  std::vector<FlowNode> nodes;
  std::vector<Region> regions{1};

  Status add_node(std::string_view bytes);
  // Adds a node that stands for a function's argument, or for a tensor that is fed in place of the file's.
  int add_argument(std::string_view name, Endpoint replaces = {});

  // Takes a node's name or an input's.
  Status find(std::string_view name, Endpoint& found) const;
  FlowNode& node(int index) { return nodes[static_cast<size_t>(index)]; }
  const FlowNode& node(int index) const { return nodes[static_cast<size_t>(index)]; }
  const Region& region(int index) const { return regions[static_cast<size_t>(index)]; }

  // Fills in the nodes that `roots` depend on, and the regions, in place of any earlier analysis.
  Status analyse(const std::vector<int>& roots);
  // The nodes that compute what `roots` need, in an order in which they can run. With a loop's region, only those of
  // one iteration.
  std::vector<int> needed_by(std::vector<int> roots, int loop = 0);

  Endpoint source_of(Endpoint tensor) const;
  // Whether it has a value in every run.
  bool is_unconditional(Endpoint tensor) const { return !is_dead(tensor) && region_of(tensor) == 0; }
  bool encloses(int outer, int inner) const;
  Status within(int index, Status status) const;

 private:
  Status connect(FlowNode& target);
  Status place(int index);
  Status place_merge(FlowNode& merge);
  Status place_switch(FlowNode& target);
  Status enter(FlowNode& target);
  Status add_regions(Region first, int& index);
  int region_of(Endpoint tensor) const;
  bool is_dead(Endpoint tensor) const;

  const GraphLimits& limits_;
  bool is_function_;
  std::unordered_map<std::string_view, int> names_;
  std::map<Endpoint, int> fed_;
  std::map<std::string_view, int> loops_;
  std::map<std::pair<int, Endpoint>, int> conditionals_;  // By parent and selector.
  std::vector<int> ranks_;                                // Each node's place in an order in which they can run.
  std::vector<bool> seen_;                                // All false between calls.
};

}  // namespace rp::tensorflow
