#pragma once

#include "graph/builder.h"

namespace rp {

// The positions of the largest stored values along the last axis, in falling order: as many as the output's last axis
// holds. Of equal values the earlier comes first, and NaN counts as the largest.
struct Sort : PrimitiveOf<PrimitiveKind::kSort> {
  Status run(const Instruction& instruction, void* scratch) const override;
  size_t scratch_bytes(const Instruction& instruction) const override;
};

Operand* largest_positions(Builder& b, Operand* x, int64_t count, DataType type);

}  // namespace rp
