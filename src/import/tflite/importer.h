#pragma once

#include "graph/graph.h"

namespace rp::tflite {

// Whether the bytes carry the format's identifier.
bool is_model(Bytes bytes);

Status import_model(Bytes bytes, Module& module);

}  // namespace rp::tflite
