#pragma once

#include <optional>

#include "cpu/fused.h"
#include "cpu/operators.h"
#include "primitives/copy.h"
#include "primitives/expression.h"

namespace rp::cpu {

// softmax(mask(queries x keys)) x values, in float, a few rows at a time, so that the scores never leave the cache.
// The matrices are strided views, which makes the transposes around them free.
//
// Inputs: queries, keys, values, and then the mask's further inputs, which broadcast against the scores.
struct Attention : FusedOf<PrimitiveKind::kAttention> {
  static constexpr size_t kFirstMaskInput = 3;

  // Over the same leading axes: [rows, depth], [depth, length], [length, width] and [rows, width].
  // The rows of the first and of the last are contiguous.
  Layout queries, keys, values, output;
  std::optional<Expression> mask;  // Its input 0 is the scores.
  float beta = 1;
};

// After the formulas are fused, and before the epilogues are.
void recognize_attention(Program& program);

KernelPtr make_attention(const Target& target, const Instruction& instruction);

}  // namespace rp::cpu
