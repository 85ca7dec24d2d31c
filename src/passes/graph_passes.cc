#include "passes/graph_passes.h"

#include "passes/call_graph.h"

namespace rp {

void optimize(Module& module) {
  inline_calls(module);
  const CallGraph calls(module);
  for (auto index = calls.callees_first.rbegin(); index != calls.callees_first.rend(); ++index) {
    Graph& graph = module.graphs[*index];
    forward_variables(graph);
    keep_float16_weights(graph);
    remove_dead_nodes(graph);
    fold_constants(graph);
    set_steps_in_place(graph);
    move_slices_at_run_time(graph);
    remove_dead_nodes(graph);
    sink_constants(module, *index, calls);
  }
  for (const size_t index : calls.callees_first) simplify_loops(module, index, calls);
  for (const size_t index : calls.callees_first) {
    Graph& graph = module.graphs[index];
    remove_dead_nodes(graph);
    separate_outputs(graph, calls.is_entry[index]);
    group_stages(graph);
    share_variables(graph);
  }
}

}  // namespace rp
