#include "passes/producers.h"

#include "base/elements.h"
#include "ops/elementwise.h"

namespace rp {

Producers::Producers(const Graph& graph) : graph_(graph), origins_(graph.values.size(), kNone) {
  for (int position = 0; const ValueId id : graph.inputs) origins_[static_cast<size_t>(id)] = ~position++;
  for (int position = 0; const Node& node : graph.nodes) {
    for (const ValueId id : node.outputs) origins_[static_cast<size_t>(id)] = position;
    ++position;
  }
}

const Node* Producers::find(ValueId id) const {
  return origin(id) >= 0 ? &graph_.nodes[static_cast<size_t>(origin(id))] : nullptr;
}

std::optional<size_t> Producers::input_position(ValueId id) const {
  if (origin(id) >= 0 || origin(id) == kNone) return {};
  return static_cast<size_t>(~origin(id));
}

bool Producers::is_all(ValueId id, int64_t number) const {
  const Value& value = graph_.value(id);
  bool all = value.constant() && is_integer(value.type.data) && !value.type.quantized() && value.elements() <= kMaxRank;
  for (int64_t i = 0; all && i < value.elements(); ++i) all = integer_at(value, i) == number;
  return all;
}

bool Producers::is_binary(ValueId id, Opcode opcode, ValueId& first, ValueId& second) const {
  const Node* node = find<ops::Binary>(id);
  const auto* op = node != nullptr ? node->op->as<ops::Binary>() : nullptr;
  if (op == nullptr || op->opcode != opcode || op->activation.limits_anything()) return false;
  first = node->inputs[op->swapped ? 1 : 0];
  second = node->inputs[op->swapped ? 0 : 1];
  return true;
}

bool Producers::is_successor(ValueId sum, ValueId x) const {
  ValueId first = kNoValue;
  ValueId second = kNoValue;
  if (!is_binary(sum, Opcode::kAdd, first, second)) return false;
  if (second == x) std::swap(first, second);
  const Value& step = graph_.value(second);
  return first == x && step.rank() == 0 && is_all(second, 1) &&
         (step.type.data == DataType::kInt32 || step.type.data == DataType::kInt64);
}

std::vector<int> count_readers(const Graph& graph) {
  std::vector<int> readers(graph.values.size());
  for (const ValueId id : graph.outputs) ++readers[static_cast<size_t>(id)];
  for (const Node& node : graph.nodes) {
    for (const ValueId id : node.inputs) {
      if (id != kNoValue) ++readers[static_cast<size_t>(id)];
    }
  }
  return readers;
}

std::span<const int> callees_of(const Node& node) {
  return node.op->is_host() ? static_cast<const HostOp&>(*node.op).callees() : std::span<const int>();
}

}  // namespace rp
