#include <algorithm>

#include "graph/lowering.h"
#include "passes/graph_passes.h"

namespace rp {
namespace {

// Widening int8 to float64 is the most that real weights grow; beyond that a node is a FILL or a TILE.
constexpr size_t kGrowth = 8;

bool fold(Graph& graph, const Node& node) {
  Program program;
  Lowering lowering(program, graph);
  std::vector<Operand*> inputs;
  size_t bytes = 0;
  for (const ValueId id : node.inputs) {
    inputs.push_back(id == kNoValue ? nullptr : lowering.model_constant(graph.value(id)));
    if (id == kNoValue) continue;
    inputs.back()->storage = graph.value(id).storage;
    bytes += graph.value(id).bytes();
  }
  lowering.set_fold_limit(Builder::kDefaultFoldLimit + kGrowth * bytes);
  if (!lowering.lower(node, std::move(inputs)).ok()) return false;
  const std::vector<Operand*>& results = lowering.outputs();
  // Folded strings may point into constants that die with this program.
  const auto lasts = [](const Operand* result) {
    return result->constant() &&
           (result->type.data != DataType::kString || result->role == Operand::Role::kModelConstant);
  };
  if (!std::all_of(results.begin(), results.end(), lasts)) return false;
  for (size_t i = 0; i < results.size(); ++i) {
    Value& value = graph.value(node.outputs[i]);
    static_cast<Tensor&>(value) = *results[i];
    value.storage = results[i]->root()->storage;
  }
  return true;
}

}  // namespace

void fold_constants(Graph& graph) {
  const auto known = [&](ValueId id) { return id == kNoValue || graph.value(id).constant(); };
  std::vector<Node> kept;
  for (Node& node : graph.nodes) {
    const bool foldable = !node.op->is_host() && std::all_of(node.inputs.begin(), node.inputs.end(), known);
    if (!foldable || !fold(graph, node)) kept.push_back(std::move(node));
  }
  graph.nodes = std::move(kept);
}

}  // namespace rp
