#include "import/import.h"

#include "import/foreign_files.h"
#include "import/tensorflow/importer.h"
#include "import/tflite/importer.h"

namespace rp {

Status import_model(Bytes bytes, const ImportOptions& options, Module& module) {
  if (tflite::is_model(bytes)) {
    if (options.input_names.empty() && options.output_names.empty())
      return tflite::import_model(bytes, options, module);
    return invalid_argument("a .tflite model has its own inputs and outputs; name them only for a GraphDef");
  }
  if (tensorflow::is_graph(bytes)) return tensorflow::import_graph(bytes, options, module);
  RP_TRY(refuse_foreign_file(bytes));
  return invalid_model(
      "it is not a .tflite model, which has \"TFL3\" at byte 4, or a whole GraphDef; check the path, or convert the "
      "model");
}

}  // namespace rp
