#pragma once

#include "graph/op.h"

namespace rp::ops {

// The Fourier transform of real numbers over their last axes. Inputs: x, and for each of those axes the length to which
// it is cut or padded. The last axis keeps only the frequencies up to half its length.
struct RealFft : TensorOpOf<RealFft> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2, .reads_values = 0b10};
  Status lower(Lowering& b) const override;
};

// Multiplies each run of `size` elements by the orthonormal Hadamard matrix.
struct HadamardRotation : TensorOpOf<HadamardRotation> {
  static constexpr OpTraits kTraits{};
  int64_t size = 0;
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
