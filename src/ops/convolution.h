#pragma once

#include "graph/op.h"
#include "ops/sliding.h"
#include "primitives/linear.h"

namespace rp::ops {

// Inputs: x, weights as primitives/conv.h lays them out, and an optional bias.
struct Convolution : TensorOpOf<Convolution> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 3, .takes_float16 = 0b10};
  Sliding sliding;
  Clamp activation;
  bool depthwise = false;
  DynamicQuantization dynamic = DynamicQuantization::kNone;  // For float x with quantised weights, unless depthwise.
  Status lower(Lowering& b) const override;
};

// Inputs: the output's shape, weights [outputs, height, width, inputs], x, and an optional bias. `sliding` is that of
// the convolution which takes the output to x.
struct TransposedConvolution : TensorOpOf<TransposedConvolution> {
  static constexpr OpTraits kTraits{.min_inputs = 3, .max_inputs = 4, .reads_values = 0b1, .takes_float16 = 0b10};
  Sliding sliding;
  Clamp activation;
  Status lower(Lowering& b) const override;
};

// MediaPipe's transposed convolution, which derives the output's size from the input's. Inputs: x, weights and a bias.
struct Upconvolution : TensorOpOf<Upconvolution> {
  static constexpr OpTraits kTraits{.min_inputs = 3, .max_inputs = 3, .takes_float16 = 0b10};
  Sliding sliding;
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
