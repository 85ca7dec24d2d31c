#pragma once

#include "graph/graph.h"
#include "import/tflite/model_file.h"

namespace rp::tflite {

// A constant's data stays in the file, unless it is misaligned, sparse or made of strings.
Status read_tensor(const ModelFile& file, const Table& tensor, Value& value);

}  // namespace rp::tflite
