#pragma once

#include "graph/builder.h"
#include "primitives/linear.h"

namespace rp {

// x is [..., rows, depth]; weights are [..., depth, columns] or, if `transposed_weights`, [..., columns, depth].
// Leading axes broadcast. The weights need not be constant. linear.h has the types.
struct MatMul : PrimitiveOf<PrimitiveKind::kMatMul> {
  bool transposed_weights = false;
  Clamp activation;
  DynamicQuantization dynamic = DynamicQuantization::kNone;

  Status run(const Instruction& instruction, void* scratch) const override;
  size_t scratch_bytes(const Instruction& instruction) const override;
};

// Which of an operand's matrices goes into matrix `batch` of the output.
int64_t matrix_index(const Shape& operand, const Shape& output, int64_t batch);

// `bias` may be null.
Operand* matmul(Builder& b, MatMul attributes, Operand* x, Operand* weights, Operand* bias, const TensorType& type);

}  // namespace rp
