#pragma once

#include "graph/graph.h"

namespace rp {

// Checks what no importer should have to: operand counts, indices, that each value is written once and before it is
// read, and that graphs call each other without recursion. Everything after import relies on it.
Status validate(const Module& module);

// One message that lists all of `module.missing`, or success if there is none.
Status check_operators(const Module& module);

}  // namespace rp
