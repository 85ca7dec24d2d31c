#pragma once

#include "graph/graph.h"
#include "import/import.h"

namespace rp::tensorflow {

// Whether the bytes start as a binary GraphDef does.
bool is_graph(Bytes bytes);

// Reads what the outputs need of a frozen GraphDef. Loops and conditionals become graphs of their own.
Status import_graph(Bytes bytes, const ImportOptions& options, Module& module);

}  // namespace rp::tensorflow
