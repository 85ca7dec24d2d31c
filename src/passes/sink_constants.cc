#include <unordered_map>

#include "ops/control_flow.h"
#include "passes/call_graph.h"
#include "passes/graph_passes.h"
#include "passes/producers.h"

namespace rp {
namespace {

// `arguments` has, for each input of the callee, the constant that it always is, or null.
void sink(const std::vector<const Value*>& arguments, Graph& callee) {
  std::unordered_map<ValueId, ValueId> constants;
  for (size_t i = 0; i < std::min(arguments.size(), callee.inputs.size()); ++i) {
    if (arguments[i] == nullptr) continue;
    constants[callee.inputs[i]] = callee.add_value(*arguments[i]);
    callee.values.back().file_index = -1;
  }
  for (Node& node : callee.nodes) {
    for (ValueId& id : node.inputs) {
      if (const auto found = constants.find(id); found != constants.end()) id = found->second;
    }
  }
}

}  // namespace

void sink_constants(Module& module, size_t caller, const CallGraph& calls) {
  const Graph& graph = module.graphs[caller];
  for (const Node& node : graph.nodes) {
    if (callees_of(node).empty()) continue;
    const auto* loop = node.op->as<ops::While>();
    const Graph* body = loop != nullptr ? &module.graphs[loop->body()] : nullptr;
    std::vector<const Value*> arguments;
    for (size_t i = node.op->as<ops::Branch>() != nullptr ? 1 : 0; i < node.inputs.size(); ++i) {
      const bool stays = body == nullptr || (i < std::min(body->inputs.size(), body->outputs.size()) &&
                                             body->inputs[i] == body->outputs[i]);
      const Value& value = graph.value(node.inputs[i]);
      arguments.push_back(stays && value.constant() ? &value : nullptr);
    }
    for (const int callee : callees_of(node)) {
      if (calls.is_private(static_cast<size_t>(callee))) sink(arguments, module.graphs[static_cast<size_t>(callee)]);
    }
  }
}

}  // namespace rp
