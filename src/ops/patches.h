// Sliding windows beyond convolution and two-dimensional pooling.
#pragma once

#include "graph/op.h"
#include "ops/sliding.h"
#include "primitives/pool.h"

namespace rp::ops {

// Takes [batch, height, width, channels] to [batch, rows, columns, taps * channels].
struct ImagePatches : TensorOpOf<ImagePatches> {
  static constexpr OpTraits kTraits{};
  Sliding sliding;
  Status lower(Lowering& b) const override;
};

// Inputs: a convolution's input, the shape [height, width, inputs, outputs] of its weights, and its output's gradient.
struct WeightGradient : TensorOpOf<WeightGradient> {
  static constexpr OpTraits kTraits{.min_inputs = 3, .max_inputs = 3, .reads_values = 0b10};
  Sliding sliding;
  Status lower(Lowering& b) const override;
};

// Over [batch, depth, height, width, channels].
struct Pooling3D : TensorOpOf<Pooling3D> {
  static constexpr OpTraits kTraits{};
  Pool::Mode mode = Pool::Mode::kMax;
  Sliding sliding;
  WindowAxis depth;
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
