#pragma once

#include "graph/builder.h"

namespace rp {

// Picks slices of any type by index:
//   [batches, outer, indexed..., inner] and indices [batches, count, indexed.rank()] to [batches, outer, count, inner].
// An index out of range fails the run.
struct Gather : PrimitiveOf<PrimitiveKind::kGather> {
  int64_t batches = 1;
  int64_t outer = 1;
  Shape indexed;
  int64_t count = 1;
  int64_t inner = 1;

  Status run(const Instruction& instruction, void* scratch) const override;
};

// `shape` is any shape with as many elements as the result.
Operand* gather(Builder& b, Gather attributes, Operand* x, Operand* indices, const Shape& shape);

// Replaces `axis` of x by the axes of `indices` that follow the first `batch_axes`, which both have in common.
Operand* gather_along(Builder& b, Operand* x, int axis, Operand* indices, int batch_axes = 0);
// The last axis of `indices` holds a position along the first axes of x.
Operand* gather_slices(Builder& b, Operand* x, Operand* indices);

}  // namespace rp
