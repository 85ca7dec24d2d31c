#pragma once

#include "import/import.h"

namespace rp::tflite {

// Whether the bytes carry the format's identifier.
bool is_model(Bytes bytes);

Status import_model(Bytes bytes, const ImportOptions& options, Module& module);

}  // namespace rp::tflite
