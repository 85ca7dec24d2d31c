#include "ops/identity.h"
#include "passes/graph_passes.h"

namespace rp {

void separate_outputs(Graph& graph, bool is_entry) {
  std::vector<bool> available(graph.values.size());
  for (const Node& node : graph.nodes) {
    for (const ValueId output : node.outputs) available[static_cast<size_t>(output)] = !is_entry || !node.op->is_host();
  }
  for (size_t position = 0; position < graph.outputs.size(); ++position) {
    const ValueId output = graph.outputs[position];
    if (!is_entry && position < graph.inputs.size() && graph.inputs[position] == output) continue;
    if (available[static_cast<size_t>(output)]) {
      available[static_cast<size_t>(output)] = false;
      continue;
    }
    Value copy = graph.value(output);
    copy.data = nullptr;
    copy.storage = nullptr;
    graph.outputs[position] = graph.add_value(std::move(copy));
    graph.nodes.push_back({share(ops::Identity()), {output}, {graph.outputs[position]}});
  }
}

}  // namespace rp
