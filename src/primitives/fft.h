#pragma once

#include "graph/builder.h"

namespace rp {

// The discrete Fourier transform along the middle axis of [outer, length, inner], whose length is a power of two.
// Complex64 gives complex64. So does float32, but only the first length / 2 + 1 frequencies.
struct Fft : PrimitiveOf<PrimitiveKind::kFft> {
  int64_t outer = 1;
  int64_t length = 1;
  int64_t inner = 1;

  Status run(const Instruction& instruction, void* scratch) const override;
  size_t scratch_bytes(const Instruction& instruction) const override;
};

Operand* fft(Builder& b, Operand* x, int axis);

}  // namespace rp
