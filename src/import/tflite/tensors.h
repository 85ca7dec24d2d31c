#pragma once

#include "graph/graph.h"
#include "import/tflite/model_file.h"

namespace rp::tflite {

// A constant's data stays in the file, unless it is misaligned, sparse or made of strings.
Status read_tensor(const ModelFile& file, const Table& tensor, Value& value);

// Gives `value` zeroed memory of its own, for its type and shape.
Status allocate_storage(Value& value);

}  // namespace rp::tflite
