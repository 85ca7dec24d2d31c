// Complex arithmetic beyond sums and products, and Fourier transforms of any length.
#pragma once

#include "graph/builder.h"
#include "graph/op.h"

namespace rp::ops {

// Inputs, which broadcast: the real and the imaginary parts.
struct MakeComplex : TensorOpOf<MakeComplex> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2};
  Status lower(Lowering& b) const override;
};

struct ComplexFunction : TensorOpOf<ComplexFunction> {
  static constexpr OpTraits kTraits{};
  enum class Kind : uint8_t { kConjugate, kNegative, kExponential, kReciprocal, kAngle };
  Kind kind = Kind::kConjugate;
  Status lower(Lowering& b) const override;
};

// Over the last `axes` axes. With a second input, which holds the lengths of the signal along those, the signal is real
// and its spectrum has only the frequencies up to half the last length.
struct FourierTransform : TensorOpOf<FourierTransform> {
  static constexpr OpTraits kTraits{.max_inputs = 2, .reads_values = 0b10};
  int axes = 1;
  bool inverse = false;
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
