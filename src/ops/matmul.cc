#include "ops/matmul.h"

#include "graph/lowering.h"
#include "ops/complex.h"
#include "primitives/copy.h"
#include "primitives/elementwise.h"
#include "primitives/matmul.h"

namespace rp::ops {

Status FullyConnected::lower(Lowering& b) const {
  RP_TRY(b.expect_rank(1, 2));
  Operand* x = b.in(0);
  const Shape& weights = b.in(1)->shape;
  const int64_t depth = weights[1];
  if (depth == 0 || x->elements() % depth != 0 || (keep_dims && (x->rank() == 0 || x->shape.last() != depth))) {
    return invalid_data("an input of shape {} doesn't fit weights of shape {}; check the model's input shape", x->shape,
                        weights);
  }
  MatMul step;
  step.transposed_weights = true;
  step.activation = activation;
  step.dynamic = dynamic;
  Operand* y =
      matmul(b, step, b.reshape(x, {x->elements() / depth, depth}), b.in(1), b.in(2), b.output_type(0, x->type));
  return b.finish(keep_dims ? b.reshape(y, x->shape.with(x->rank() - 1, weights[0])) : y);
}

Status BatchMatMul::lower(Lowering& b) const {
  RP_TRY(b.expect_rank(0, 2, kMaxRank));
  Operand* x = b.in(0);
  if (transpose_left) x = move_axis(b, x, x->rank() - 1, x->rank() - 2);
  MatMul step;
  step.transposed_weights = transpose_right;
  step.dynamic = dynamic;
  if (is_complex(x->type.data)) {
    RP_TRY(b.expect_type(1, x->type.data));
    const ComplexParts p = split_complex(b, x);
    const ComplexParts q = split_complex(b, b.in(1));
    const auto combine = [&](Opcode opcode, Operand* for_real, Operand* for_imaginary) {
      Operand* first = matmul(b, step, p.real, for_real, nullptr, p.real->type);
      return binary(b, opcode, first, matmul(b, step, p.imaginary, for_imaginary, nullptr, p.real->type));
    };
    return b.finish(
        join_complex(b, {combine(Opcode::kSub, q.real, q.imaginary), combine(Opcode::kAdd, q.imaginary, q.real)}));
  }
  return b.finish(matmul(b, step, x, b.in(1), nullptr, b.output_type(0, x->type)));
}

}  // namespace rp::ops
