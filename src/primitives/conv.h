// Two-dimensional convolutions of [batch, height, width, channels]. linear.h has the types.
#pragma once

#include "graph/builder.h"
#include "primitives/linear.h"
#include "primitives/window.h"

namespace rp {

// Weights are [outputs, height, width, inputs / groups], or if `depthwise` [1, height, width, outputs] with one group
// for each input channel.
struct Conv : PrimitiveOf<PrimitiveKind::kConv> {
  Window window;
  bool depthwise = false;
  Clamp activation;
  DynamicQuantization dynamic = DynamicQuantization::kNone;

  Status run(const Instruction& instruction, void* scratch) const override;
  size_t scratch_bytes(const Instruction& instruction) const override;
};

// The gradient of a Conv with this window: tap t of input i adds to output `window.source(i, t)`.
// Weights are [outputs, height, width, inputs].
struct ConvTranspose : PrimitiveOf<PrimitiveKind::kConvTranspose> {
  Window window;
  Clamp activation;
  DynamicQuantization dynamic = DynamicQuantization::kNone;

  Status run(const Instruction& instruction, void* scratch) const override;
  size_t scratch_bytes(const Instruction& instruction) const override;
};

// The window's size must be that of the weights. `bias` may be null.
Operand* conv(Builder& b, Conv attributes, Operand* x, Operand* weights, Operand* bias, const TensorType& type);
Operand* conv_transpose(Builder& b, ConvTranspose attributes, Operand* x, Operand* weights, Operand* bias,
                        const TensorType& type, int64_t height, int64_t width);

}  // namespace rp
