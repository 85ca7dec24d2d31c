#include <algorithm>

#include "ops/control_flow.h"
#include "passes/graph_passes.h"

namespace rp {

// Host nodes get even levels and tensor nodes odd ones, each the lowest that it can have.
void group_stages(Graph& graph) {
  std::vector<size_t> ready_at(graph.values.size());
  std::vector<std::vector<Node>> levels;
  size_t latest_host = 0;
  size_t latest_assertion = 0;  // What follows one may rely on it.
  for (Node& node : graph.nodes) {
    const bool is_host = node.op->is_host();
    size_t level = is_host ? latest_host : latest_assertion;
    for (const ValueId id : node.inputs) {
      if (id != kNoValue) level = std::max(level, ready_at[static_cast<size_t>(id)]);
    }
    if ((level % 2 == 0) != is_host) ++level;
    if (is_host) latest_host = level;
    // TensorFlow wraps its assertions in branches.
    if (node.op->as<ops::Assert>() != nullptr || node.op->as<ops::Branch>() != nullptr) latest_assertion = level;
    for (const ValueId id : node.outputs) ready_at[static_cast<size_t>(id)] = level;
    levels.resize(std::max(levels.size(), level + 1));
    levels[level].push_back(std::move(node));
  }
  graph.nodes.clear();
  for (std::vector<Node>& level : levels) std::move(level.begin(), level.end(), std::back_inserter(graph.nodes));
}

}  // namespace rp
