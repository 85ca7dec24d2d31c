#pragma once

#include "graph/op.h"
#include "primitives/reduce.h"

namespace rp::ops {

// Inputs: x, and axes that may be negative and may repeat.
struct Reduction : TensorOpOf<Reduction> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2, .reads_values = 0b10};
  Reduce::Mode mode = Reduce::Mode::kSum;
  bool keep_dims = false;
  Status lower(Lowering& b) const override;
};

// Inputs: x, and the axis.
struct CumulativeSum : TensorOpOf<CumulativeSum> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2, .reads_values = 0b10};
  bool exclusive = false;
  bool reverse = false;
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
