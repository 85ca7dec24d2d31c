#include "ops/control_flow.h"
#include "ops/identity.h"
#include "passes/call_graph.h"
#include "passes/graph_passes.h"

namespace rp {
namespace {

// The new nodes report the call as their source.
void expand(const Graph& callee, const Node& call, Graph& graph, std::vector<Node>& nodes) {
  std::vector<ValueId> copies(callee.values.size(), kNoValue);
  for (size_t i = 0; i < call.inputs.size(); ++i) copies[static_cast<size_t>(callee.inputs[i])] = call.inputs[i];
  const auto copy_of = [&](ValueId id) {
    if (id == kNoValue) return id;
    ValueId& copy = copies[static_cast<size_t>(id)];
    if (copy == kNoValue) graph.value(copy = graph.add_value(callee.value(id))).file_index = -1;
    return copy;
  };
  for (Node node : callee.nodes) {
    for (ValueId& id : node.inputs) id = copy_of(id);
    for (ValueId& id : node.outputs) id = copy_of(id);
    node.source = call.source;
    nodes.push_back(std::move(node));
  }
  for (size_t i = 0; i < call.outputs.size(); ++i) {
    nodes.push_back({share(ops::Identity()), {copy_of(callee.outputs[i])}, {call.outputs[i]}, call.source});
  }
}

}  // namespace

void inline_calls(Module& module) {
  // Graphs that each call the next twice would double in size at every level. Past this the calls stay.
  const auto size_of = [](const Graph& graph) { return graph.values.size() + graph.nodes.size(); };
  size_t room = size_t{1} << 17;
  for (const Graph& graph : module.graphs) room += 2 * size_of(graph);
  for (const size_t index : CallGraph(module).callees_first) {
    Graph& graph = module.graphs[index];
    std::vector<Node> nodes;
    for (Node& node : graph.nodes) {
      const auto* call = node.op->as<ops::Call>();
      const Graph* callee = call != nullptr ? &module.graphs[static_cast<size_t>(call->graph)] : nullptr;
      if (callee == nullptr || size_of(*callee) > room || callee->inputs.size() != node.inputs.size() ||
          callee->outputs.size() != node.outputs.size()) {
        nodes.push_back(std::move(node));
        continue;
      }
      room -= size_of(*callee);
      expand(*callee, node, graph, nodes);
    }
    graph.nodes = std::move(nodes);
  }
}

}  // namespace rp
