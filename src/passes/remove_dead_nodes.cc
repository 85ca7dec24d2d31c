#include <algorithm>

#include "graph/op.h"
#include "passes/graph_passes.h"

namespace rp {

void remove_dead_nodes(Graph& graph) {
  std::vector<bool> needed(graph.values.size());
  const auto is_needed = [&](ValueId id) { return needed[static_cast<size_t>(id)]; };
  for (const ValueId output : graph.outputs) needed[static_cast<size_t>(output)] = true;
  std::vector<Node> kept;
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    if (!node->op->traits().has_effects && std::ranges::none_of(node->outputs, is_needed)) continue;
    for (const ValueId input : node->inputs) {
      if (input != kNoValue) needed[static_cast<size_t>(input)] = true;
    }
    kept.push_back(std::move(*node));
  }
  std::reverse(kept.begin(), kept.end());
  graph.nodes = std::move(kept);

  for (size_t id = 0; id < graph.values.size(); ++id) {
    Value& value = graph.values[id];
    // Other strings may point into a string constant's storage.
    if (needed[id] || value.storage == nullptr || value.type.data == DataType::kString) continue;
    value.storage = nullptr;
    value.data = nullptr;
  }
}

}  // namespace rp
