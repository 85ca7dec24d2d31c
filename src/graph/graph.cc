#include "graph/graph.h"

namespace rp {

ValueId Graph::add_value(Value value) {
  values.push_back(std::move(value));
  return static_cast<ValueId>(values.size()) - 1;
}

std::string Graph::describe_source(int source) const {
  if (source < 0) return format("graph {}", Quoted{name});
  const SourceOperator& op = sources[static_cast<size_t>(source)];
  if (op.outputs.empty()) return format("node {} ({})", source, op.name);
  return format("node {} ({}, output {})", source, op.name, Quoted{value(op.outputs[0]).name});
}

}  // namespace rp
