#include "passes/graph_passes.h"

#include "base/watch.h"
#include "passes/call_graph.h"
#include "selection/kept.h"

namespace rp {

Status optimize(Module& module, uint64_t most_folded_bytes) {
  if (kKeeps<Part::kControlFlow>) inline_calls(module);
  const CallGraph calls(module);
  for (auto index = calls.callees_first.rbegin(); index != calls.callees_first.rend(); ++index) {
    Graph& graph = module.graphs[*index];
    if (kKeeps<Part::kVariables>) forward_variables(graph);
    if (kKeeps<Part::kFloat16>) keep_float16_weights(graph);
    remove_dead_nodes(graph);
    RP_TRY(fold_constants(graph, most_folded_bytes));
    if (kKeeps<Part::kMovingSlices>) set_steps_in_place(graph);
    if (kKeeps<Part::kMovingSlices>) move_slices_at_run_time(graph);
    remove_dead_nodes(graph);
    if (kKeeps<Part::kControlFlow>) sink_constants(module, *index, calls);
  }
  if (kKeeps<Part::kControlFlow>) {
    for (const size_t index : calls.callees_first) simplify_loops(module, index, calls);
  }
  for (const size_t index : calls.callees_first) {
    Graph& graph = module.graphs[index];
    remove_dead_nodes(graph);
    separate_outputs(graph, calls.is_entry[index]);
    if (kKeeps<Part::kHostSteps>) group_stages(graph);
    if (kKeeps<Part::kVariables>) share_variables(graph);
    RP_TRY(check_interrupt());
  }
  return {};
}

}  // namespace rp
