#pragma once

#include "graph/op.h"

namespace rp::ops {

// Inputs: x, the cells before and after each axis as [rank, 2], and an optional value in place of zero.
struct Pad : TensorOpOf<Pad> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 3, .reads_values = 0b10};
  Status lower(Lowering& b) const override;
};

// Inputs as for Pad.
struct MirrorPad : TensorOpOf<MirrorPad> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2, .reads_values = 0b10};
  bool repeats_edge = false;
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
