// Joins a convolution with neighbours that can share its dispatch.
#pragma once

#include <optional>

#include "graph/program.h"

namespace rp::gpu {

// Its instruction reads and writes all that the parts do, so they can still run one after another.
struct Fused : PrimitiveOf<PrimitiveKind::kGpu> {
  Instruction product;
  // Either a factor for each channel of the product's input,
  Operand* factors = nullptr;
  // or a head: the depthwise convolution that makes that input,
  std::optional<Instruction> head;
  // or a tail: one or both of these, in this order. Only the first reads the product's result.
  std::optional<Instruction> depthwise;
  std::optional<Instruction> mean;

  bool has_tail() const { return depthwise || mean; }
  // The step whose result the mean is of.
  const Instruction& last_convolution() const { return depthwise ? *depthwise : product; }

  Status run(const Instruction& /*instruction*/, void* /*scratch*/) const override {
    return unsupported("only a GPU runs its fused steps");
  }
};

// The last of the passes. Heads and tails need their sizes compiled in, and whether they pay is for the tuner to find.
void fuse_into_products(Program& program, bool tuned);

}  // namespace rp::gpu
