#include <algorithm>

#include "base/watch.h"
#include "graph/lowering.h"
#include "passes/graph_passes.h"

namespace rp {
namespace {

// Widening int8 to float64 is the most that real weights grow; beyond that a node is a FILL or a TILE.
constexpr size_t kGrowth = 8;

bool fold(Graph& graph, const Node& node, uint64_t& bytes_left) {
  Program program;
  Lowering lowering(program, graph);
  std::vector<Operand*> inputs;
  uint64_t bytes = 0;
  for (const ValueId id : node.inputs) {
    inputs.push_back(id == kNoValue ? nullptr : lowering.model_constant(graph.value(id)));
    if (id == kNoValue) continue;
    inputs.back()->storage = graph.value(id).storage;
    bytes += graph.value(id).bytes();
  }
  lowering.set_fold_limit(
      static_cast<size_t>(std::min<uint64_t>({Builder::kDefaultFoldLimit + kGrowth * bytes, bytes_left, SIZE_MAX})));
  if (!lowering.lower(node, std::move(inputs)).ok()) return false;
  const std::vector<Operand*>& results = lowering.outputs();
  // Folded strings may point into constants that die with this program.
  const auto lasts = [](const Operand* result) {
    return result->constant() &&
           (result->type.data != DataType::kString || result->role == Operand::Role::kModelConstant);
  };
  if (!std::ranges::all_of(results, lasts)) return false;
  uint64_t made = 0;
  for (const Operand* result : results) made += result->role == Operand::Role::kConstant ? result->root()->bytes() : 0;
  if (made > bytes_left) return false;
  bytes_left -= made;
  for (size_t i = 0; i < results.size(); ++i) {
    Value& value = graph.value(node.outputs[i]);
    static_cast<Tensor&>(value) = *results[i];
    value.storage = results[i]->root()->storage;
  }
  return true;
}

}  // namespace

Status fold_constants(Graph& graph, uint64_t& bytes_left) {
  const auto known = [&](ValueId id) { return id == kNoValue || graph.value(id).constant(); };
  std::vector<Node> kept;
  for (Node& node : graph.nodes) {
    const bool foldable = !node.op->is_host() && std::ranges::all_of(node.inputs, known);
    if (!foldable || !fold(graph, node, bytes_left)) kept.push_back(std::move(node));
    RP_TRY(check_interrupt());
  }
  graph.nodes = std::move(kept);
  return {};
}

}  // namespace rp
