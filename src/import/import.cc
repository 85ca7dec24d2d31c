#include "import/import.h"

#include "import/foreign_files.h"
#include "import/tflite/importer.h"

namespace rp {

Status import_model(Bytes bytes, Module& module) {
  if (tflite::is_model(bytes)) return tflite::import_model(bytes, module);
  RP_TRY(refuse_foreign_file(bytes));
  return invalid_model("it is not a .tflite model, which has \"TFL3\" at byte 4; check the path, or convert the model");
}

}  // namespace rp
