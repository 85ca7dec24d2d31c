#pragma once

#include "graph/op.h"

namespace rp::ops {

// Quantised inputs are brought to the output's scale.
struct Concatenate : TensorOpOf<Concatenate> {
  static constexpr OpTraits kTraits{.max_inputs = OpTraits::kMany};
  int64_t axis = 0;
  Status lower(Lowering& b) const override;
};

// Inputs: the axis, then the parts.
struct ConcatenateAlong : TensorOpOf<ConcatenateAlong> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = OpTraits::kMany, .reads_values = 0b1};
  Status lower(Lowering& b) const override;
};

// Joins equal shapes along a new axis.
struct Pack : TensorOpOf<Pack> {
  static constexpr OpTraits kTraits{.max_inputs = OpTraits::kMany};
  int64_t axis = 0;
  Status lower(Lowering& b) const override;
};

struct Unpack : TensorOpOf<Unpack> {
  static constexpr OpTraits kTraits{.min_outputs = 0, .max_outputs = OpTraits::kMany};
  int64_t axis = 0;
  Status lower(Lowering& b) const override;
};

// Into equal parts. Inputs: the axis, then x.
struct Split : TensorOpOf<Split> {
  static constexpr OpTraits kTraits{
      .min_inputs = 2, .max_inputs = 2, .max_outputs = OpTraits::kMany, .reads_values = 0b1};
  Status lower(Lowering& b) const override;
};

// Inputs: x, the sizes of the parts, of which one may be -1, and the axis.
struct SplitSizes : TensorOpOf<SplitSizes> {
  static constexpr OpTraits kTraits{
      .min_inputs = 3, .max_inputs = 3, .max_outputs = OpTraits::kMany, .reads_values = 0b110};
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
