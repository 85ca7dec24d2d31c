#pragma once

#include "graph/builder.h"

namespace rp {

// Running sums along the middle axis of [outer, length, inner]. Integer sums wrap.
struct Scan : PrimitiveOf<PrimitiveKind::kScan> {
  bool exclusive = false;  // Each sum leaves out the element in its own place.
  bool reverse = false;
  int64_t outer = 1;
  int64_t length = 1;
  int64_t inner = 1;

  Status run(const Instruction& instruction, void* scratch) const override;
};

// Sets the sizes in `attributes`.
Operand* scan(Builder& b, Scan attributes, Operand* x, int axis);

}  // namespace rp
