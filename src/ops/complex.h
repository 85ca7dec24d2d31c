#pragma once

#include "graph/builder.h"
#include "graph/op.h"
#include "primitives/expression.h"

namespace rp::ops {

// No primitive computes with complex numbers: they are read as pairs of reals.

struct ComplexPart : TensorOpOf<ComplexPart> {
  static constexpr OpTraits kTraits{};
  enum class Part : uint8_t { kReal, kImaginary, kMagnitude };
  Part part = Part::kReal;
  Status lower(Lowering& b) const override;
};

struct ComplexParts {
  Operand* real;
  Operand* imaginary;
};
ComplexParts split_complex(Builder& b, Operand* x);
// The parts are equal in shape, and both float32 or both float64.
Operand* join_complex(Builder& b, ComplexParts parts);

// Sums, differences and products.
Operand* complex_binary(Builder& b, Opcode opcode, Operand* x, Operand* y);

}  // namespace rp::ops
