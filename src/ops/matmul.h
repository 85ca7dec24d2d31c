#pragma once

#include "graph/op.h"
#include "primitives/block_matmul.h"
#include "primitives/linear.h"

namespace rp::ops {

// Inputs: x, which is read as rows as long as the weights'; weights [outputs, depth]; and an optional bias.
struct FullyConnected : TensorOpOf<FullyConnected> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 3, .takes_float16 = 0b10};
  Clamp activation;
  bool keep_dims = false;                                    // Else the result has two dimensions.
  DynamicQuantization dynamic = DynamicQuantization::kNone;  // Applies only to float x with quantised weights.
  Status lower(Lowering& b) const override;
};

// The same by four-bit weights with a scale for each block. Its inputs are those of BlockMatMul, but x has any shape.
struct BlockFullyConnected : TensorOpOf<BlockFullyConnected> {
  static constexpr OpTraits kTraits{.min_inputs = 3, .max_inputs = 4};
  BlockMatMul step;
  bool keep_dims = false;
  Status lower(Lowering& b) const override;
};

// Multiplies the last two axes, and broadcasts the others.
struct BatchMatMul : TensorOpOf<BatchMatMul> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2, .takes_float16 = 0b10};
  bool transpose_left = false;
  bool transpose_right = false;
  DynamicQuantization dynamic = DynamicQuantization::kNone;
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
