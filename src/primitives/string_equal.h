#pragma once

#include "graph/builder.h"

namespace rp {

// Compares two string tensors element by element, with broadcasting.
Operand* string_equal(Builder& b, Operand* x, Operand* y);

}  // namespace rp
