#include "ops/conversion.h"
#include "passes/graph_passes.h"

namespace rp {

void keep_float16_weights(Graph& graph) {
  std::vector<ValueId> narrow(graph.values.size(), kNoValue);
  for (Node& node : graph.nodes) {
    if (node.op->as<ops::Convert>() != nullptr) {
      const Value& input = graph.value(node.inputs[0]);
      if (input.constant() && input.type.data == DataType::kFloat16 &&
          graph.value(node.outputs[0]).type.data == DataType::kFloat32) {
        narrow[static_cast<size_t>(node.outputs[0])] = node.inputs[0];
      }
    }
    for (size_t i = 0; i < node.inputs.size() && node.op->traits().takes_float16 >> i != 0; ++i) {
      ValueId& input = node.inputs[i];
      if ((node.op->traits().takes_float16 >> i & 1U) == 0 || input == kNoValue) continue;
      if (narrow[static_cast<size_t>(input)] != kNoValue) input = narrow[static_cast<size_t>(input)];
    }
  }
}

}  // namespace rp
