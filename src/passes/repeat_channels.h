// For rewrites that lay several results of a Conv side by side as the channels of one.
#pragma once

#include "graph/builder.h"

namespace rp {

// Whether all channels have the same zero point, so that one stored value is zero in each.
bool has_one_zero_point(const TensorType& weights);

// With the scales of its channels, if it has such, `times` over.
TensorType repeat_channel_scales(const TensorType& weights, int64_t times);

// All of its elements `times` over, in one dimension. Null stays null.
Operand* repeat_elements(Builder& b, Operand* x, int64_t times);

}  // namespace rp
