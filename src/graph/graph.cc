#include "graph/graph.h"

#include <cstring>

namespace rp {

Status allocate_storage(Value& value) {
  value.storage = std::make_shared<Buffer>();
  RP_TRY(value.storage->reserve(value.bytes()));
  value.data = std::memset(value.storage->data(), 0, value.bytes());
  return {};
}

ValueId Graph::add_value(Value value) {
  values.push_back(std::move(value));
  return static_cast<ValueId>(values.size()) - 1;
}

std::string Graph::describe_source(int source) const {
  if (source < 0) return format("graph {}", Quoted{name});
  const SourceOperator& op = sources[static_cast<size_t>(source)];
  if (!op.label.empty()) return format("node {} ({})", Quoted{op.label}, op.name);
  if (op.outputs.empty()) return format("node {} ({})", source, op.name);
  return format("node {} ({}, output {})", source, op.name, Quoted{value(op.outputs[0]).name});
}

}  // namespace rp
