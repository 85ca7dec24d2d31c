#pragma once

#include "graph/builder.h"

namespace rp {

// Takes [outer, length, inner] to [outer, inner]. Integer sums wrap and integer means truncate. On bool, kMax is "any"
// and kMin is "all". The first of equal values wins kArgMax and kArgMin.
struct Reduce : PrimitiveOf<PrimitiveKind::kReduce> {
  enum class Mode : uint8_t { kSum, kMean, kProduct, kMax, kMin, kArgMax, kArgMin };
  Mode mode = Mode::kSum;
  int64_t outer = 1;
  int64_t length = 1;
  int64_t inner = 1;

  Status run(const Instruction& instruction, void* scratch) const override;
};

// Over the axes whose bits are set, which stay in the result with size 1.
Operand* reduce(Builder& b, Reduce::Mode mode, Operand* x, uint32_t axes, const TensorType& type);

}  // namespace rp
