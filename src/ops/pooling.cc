#include "ops/pooling.h"

#include "graph/lowering.h"
#include "primitives/elementwise.h"

namespace rp::ops {

Status Pooling::lower(Lowering& b) const {
  RP_TRY(b.expect_rank(0, 4));
  Operand* x = b.as_output(b.in(0));
  Pool step;
  step.mode = mode;
  step.window = sliding.over(x->shape);
  if (!root_mean_square) {
    step.activation = activation;
    return b.finish(pool(b, step, x, x->type));
  }
  Operand* means = pool(b, step, binary(b, Opcode::kMul, x, x, DataType::kFloat32), DataType::kFloat32);
  return b.finish(clamp(b, unary(b, Opcode::kSqrt, means), activation, x->type));
}

}  // namespace rp::ops
