#include "import/import.h"

#include <utility>

#include "graph/op.h"
#include "import/foreign_files.h"
#include "import/tensorflow/importer.h"
#include "import/tflite/importer.h"
#include "selection/kept.h"
#include "selection/require.h"

namespace rp {
namespace {

// One signature may run though another, such as one that saves a checkpoint, lacks an operator.
void spread_incompleteness(Module& module) {
  for (Graph& graph : module.graphs) graph.incomplete |= module.signatures.size() < 2;
  if (!kKeeps<Part::kHostSteps>) return;  // Only they call other graphs.
  std::vector<std::vector<size_t>> callers(module.graphs.size());
  std::vector<size_t> pending;
  for (size_t graph = 0; graph < callers.size(); ++graph) {
    if (module.graphs[graph].incomplete) pending.push_back(graph);
    for (const Node& node : module.graphs[graph].nodes) {
      if (!node.op->is_host()) continue;
      for (const int callee : static_cast<const HostOp&>(*node.op).callees()) {
        if (static_cast<size_t>(callee) < callers.size()) callers[static_cast<size_t>(callee)].push_back(graph);
      }
    }
  }
  for (size_t i = 0; i < pending.size(); ++i) {
    for (const size_t caller : callers[pending[i]]) {
      if (!std::exchange(module.graphs[caller].incomplete, true)) pending.push_back(caller);
    }
  }
}

Status read_any_format(Bytes bytes, const ImportOptions& options, Module& module) {
  if (tflite::is_model(bytes)) {
    RP_REQUIRE(Part::kTflite);
    if (options.input_names.empty() && options.output_names.empty())
      return tflite::import_model(bytes, options, module);
    return invalid_argument("a .tflite model has its own inputs and outputs; name them only for a GraphDef");
  }
  if (!kKeeps<Part::kGraphDef>) return require(Part::kGraphDef).within("it is not a .tflite model");
  if (tensorflow::is_graph(bytes)) {
    RP_TRY(require(Part::kGraphDef));
    return tensorflow::import_graph(bytes, options, module);
  }
  if (!kSelective) RP_TRY(refuse_foreign_file(bytes));
  return invalid_model(
      "it is not a .tflite model, which has \"TFL3\" at byte 4, or a whole GraphDef; check the path, or convert the "
      "model");
}

}  // namespace

Status import_model(Bytes bytes, const ImportOptions& options, Module& module) {
  if (kSelective) module.first_remedy = "rebuild it with this model in -DREDPOLL_MODELS. If they stay missing, ";
  RP_TRY(read_any_format(bytes, options, module));
  if (!module.missing.empty()) spread_incompleteness(module);
  for (const Graph& graph : module.graphs) {
    for (const Node& node : graph.nodes) {
      if (node.op->is_host()) return require(Part::kHostSteps);
    }
  }
  return {};
}

}  // namespace rp
