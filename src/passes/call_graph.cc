#include "passes/call_graph.h"

#include "passes/producers.h"

namespace rp {

CallGraph::CallGraph(const Module& module) : is_entry(module.graphs.size()), callers_(module.graphs.size()) {
  is_entry[0] = true;
  for (const Signature& signature : module.signatures) is_entry[signature.graph] = true;
  for (size_t graph = 0; graph < is_entry.size(); ++graph) {
    if (!is_entry[graph] || module.graphs[graph].incomplete) continue;
    visit(module, graph);
    ++callers_[graph];
  }
}

// Validation has bounded the depth of calls.
void CallGraph::visit(const Module& module, size_t graph) {
  if (callers_[graph]++ != 0) return;
  for (const Node& node : module.graphs[graph].nodes) {
    for (const int callee : callees_of(node)) visit(module, static_cast<size_t>(callee));
  }
  callees_first.push_back(graph);
}

}  // namespace rp
