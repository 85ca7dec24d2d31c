#pragma once

#include "graph/op.h"

namespace rp::ops {

// Multiplies each run of `size` elements by the orthonormal Hadamard matrix.
struct HadamardRotation : TensorOpOf<HadamardRotation> {
  static constexpr OpTraits kTraits{};
  int64_t size = 0;
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
