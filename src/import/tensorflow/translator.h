#pragma once

#include <map>

#include "import/tensorflow/flow_graph.h"
#include "import/tensorflow/scope.h"
#include "import/tensorflow/units.h"

namespace rp::tensorflow {

// What the translation of all the functions of one GraphDef shares.
struct Translation {
  Module& module;  // For its list of missing operators.
  const GraphLimits& limits;
  std::map<std::string_view, Message> functions;
  // Each call expands its function again, so a small file could stand for a huge graph.
  int64_t work_left = 0;
  uint64_t nodes = 0;  // Operators and their outputs, so far.
  uint32_t depth = 0;
};

// Turns the analysed nodes of a GraphDef, or of one call of a function, into those of structured graphs.
class Translator {
 public:
  Translator(Translation& translation, FlowGraph& flow, Scope& scope)
      : translation_(translation), flow_(flow), top_(scope), values_(flow.nodes.size()) {}

  void bind(int argument, Ref value) { values_[static_cast<size_t>(argument)] = {value}; }
  // Adds what the roots need.
  Status translate(const std::vector<int>& roots) { return add_region(flow_.needed_by(roots), 0, top_); }
  Status find(Endpoint tensor, Ref& value);

 private:
  Status spend(int64_t work);
  Status add_region(const std::vector<int>& nodes, int region, Scope& scope);
  Status add_loop(const Unit& unit, Scope& scope);
  Status add_conditional(const Unit& unit, Scope& scope);
  Status add_node(int index, Scope& scope);
  Status add_operator(const FlowNode& node, const std::vector<Ref>& inputs, Scope& scope, std::vector<Ref>& results);
  Status add_functional(const FlowNode& node, std::vector<Ref> inputs, Scope& scope, std::vector<Ref>& results);
  Status call(std::string_view name, const std::vector<Ref>& arguments, Scope& scope, std::vector<Ref>& results);

  Translation& translation_;
  FlowGraph& flow_;
  Scope& top_;
  std::vector<std::vector<Ref>> values_;  // By node and port.
};

}  // namespace rp::tensorflow
