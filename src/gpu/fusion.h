// Joins a convolution with neighbours that can share its dispatch.
#pragma once

#include <optional>

#include "base/function_ref.h"
#include "graph/program.h"

namespace rp::gpu {

// The two small layers that turn the means of one image's channels into a factor for each.
struct Excitation {
  static constexpr int64_t kMostHidden = 256;

  Instruction squeeze;
  Instruction excite;
  Operand* shares;  // Scratch memory, for what each group of a tail adds to the first layer's sums.

  int64_t hidden_vectors() const { return (squeeze.outputs[0]->elements() + 3) / 4; }
};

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
  std::optional<Excitation> excitation;  // Of that mean.

  bool has_tail() const { return depthwise || mean; }
  // The step whose result the mean is of.
  const Instruction& last_convolution() const { return depthwise ? *depthwise : product; }

  Status run(const Instruction& /*instruction*/, void* /*scratch*/) const override {
    return unsupported("only a GPU runs its fused steps");
  }
};

// The last of the passes. Heads and tails need their sizes compiled in, and whether they pay is for the tuner to find.
// A step takes the precision of its product's weights, so other weights join it only where that loses nothing.
void fuse_into_products(Program& program, bool tuned, FunctionRef<bool(const Instruction&)> stays_fp32);

}  // namespace rp::gpu
