#pragma once

#include "graph/graph.h"
#include "graph/limits.h"

namespace rp {

// Checks what no importer should have to: operand counts, indices, that each value is written once and before it is
// read, and that graphs call each other without recursion and within the limits. Everything after import relies on it.
Status validate(const Module& module, const GraphLimits& limits);

// One message that lists all of `module.missing`, or success if there is none.
Status check_operators(const Module& module);

}  // namespace rp
