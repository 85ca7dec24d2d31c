#include "import/import.h"

#include "import/foreign_files.h"
#include "import/tensorflow/importer.h"
#include "import/tflite/importer.h"
#include "selection/kept.h"
#include "selection/require.h"

namespace rp {

Status import_model(Bytes bytes, const ImportOptions& options, Module& module) {
  if (kSelective) module.first_remedy = "rebuild it with this model in -DREDPOLL_MODELS. If they stay missing, ";
  if (tflite::is_model(bytes)) {
    RP_REQUIRE(Part::kTflite);
    if (options.input_names.empty() && options.output_names.empty())
      return tflite::import_model(bytes, options, module);
    return invalid_argument("a .tflite model has its own inputs and outputs; name them only for a GraphDef");
  }
  if (tensorflow::is_graph(bytes)) {
    RP_REQUIRE(Part::kGraphDef);
    return tensorflow::import_graph(bytes, options, module);
  }
  if (!kSelective) RP_TRY(refuse_foreign_file(bytes));
  return invalid_model(
      "it is not a .tflite model, which has \"TFL3\" at byte 4, or a whole GraphDef; check the path, or convert the "
      "model");
}

}  // namespace rp
