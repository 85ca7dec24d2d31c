#pragma once

#include "graph/graph.h"

namespace rp {

// Reads a model in any supported format. `bytes` must outlive the module, and be aligned to 4.
// Where they are something else, the error says what.
Status import_model(Bytes bytes, Module& module);

}  // namespace rp
