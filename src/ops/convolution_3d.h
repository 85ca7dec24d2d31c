#pragma once

#include "graph/op.h"
#include "ops/sliding.h"
#include "primitives/clamp.h"

namespace rp::ops {

// Both run as two-dimensional ones on [batch, depth, height, width, channels], with the taps along the depth set side
// by side in the channels. So their weights are [outputs, height, width, depth, inputs].

// Inputs: x, weights, and an optional bias.
struct Convolution3D : TensorOpOf<Convolution3D> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 3};
  Sliding sliding;
  WindowAxis depth;
  Clamp activation;
  Status lower(Lowering& b) const override;
};

// Inputs: the output's shape, weights, x, and an optional bias.
struct TransposedConvolution3D : TensorOpOf<TransposedConvolution3D> {
  static constexpr OpTraits kTraits{.min_inputs = 3, .max_inputs = 4, .reads_values = 0b1};
  Sliding sliding;
  WindowAxis depth;
  Clamp activation;
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
