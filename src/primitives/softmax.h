#pragma once

#include "graph/builder.h"

namespace rp {

// Of `beta * x` along the last axis, float or quantised.
struct Softmax : PrimitiveOf<PrimitiveKind::kSoftmax> {
  float beta = 1;
  bool logarithm = false;

  Status run(const Instruction& instruction, void* scratch) const override;
  bool may_overwrite(const Instruction& /*instruction*/, size_t /*input*/) const override { return true; }
};

Operand* softmax(Builder& b, Softmax attributes, Operand* x, const TensorType& type);

}  // namespace rp
