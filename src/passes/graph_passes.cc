#include "passes/graph_passes.h"

namespace rp {

void optimize(Module& module) {
  std::vector<bool> is_entry(module.graphs.size());
  is_entry[0] = true;
  for (const Signature& signature : module.signatures) is_entry[signature.graph] = true;
  for (size_t index = 0; index < module.graphs.size(); ++index) {
    Graph& graph = module.graphs[index];
    keep_float16_weights(graph);
    remove_dead_nodes(graph);
    fold_constants(graph);
    move_slices_at_run_time(graph);
    remove_dead_nodes(graph);
    separate_outputs(graph, is_entry[index]);
  }
}

}  // namespace rp
