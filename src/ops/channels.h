// Operators with a parameter for each channel. The channels are the last axis, or if `channels_first` axis 1.
#pragma once

#include "graph/op.h"

namespace rp::ops {

struct BiasAdd : TensorOpOf<BiasAdd> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2};
  bool channels_first = false;
  Status lower(Lowering& b) const override;
};

// Over all other axes.
struct ChannelSum : TensorOpOf<ChannelSum> {
  static constexpr OpTraits kTraits{};
  bool channels_first = false;
  Status lower(Lowering& b) const override;
};

// Inputs: x, the scale, the offset, and the running mean and variance. Outputs: the result, the new running mean and
// variance, the mean and variance that were used, and optionally a 0.
struct BatchNormalization : TensorOpOf<BatchNormalization> {
  static constexpr OpTraits kTraits{.min_inputs = 5, .max_inputs = 5, .min_outputs = 5, .max_outputs = 6};
  bool channels_first = false;
  float epsilon = 0;
  bool training = false;  // Uses the batch's own mean and variance.
  float new_share = 1;    // Of the batch's in the running ones.
  Status lower(Lowering& b) const override;
};

// Takes weights [height, width, inputs, multiplier] to the layout of a depthwise Convolution.
struct DepthwiseWeights : TensorOpOf<DepthwiseWeights> {
  static constexpr OpTraits kTraits{};
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
