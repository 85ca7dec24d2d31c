#pragma once

#include "import/import.h"
#include "import/tflite/model_file.h"

namespace rp::tflite {

// Fills graph `index` of the module, and adds to its missing operators.
Status read_subgraph(const ModelFile& file, const ImportOptions& options, size_t index, Module& module);

}  // namespace rp::tflite
