#include "ops/normalization.h"

#include <algorithm>

#include "graph/lowering.h"
#include "primitives/copy.h"
#include "primitives/elementwise.h"
#include "primitives/pool.h"
#include "primitives/reduce.h"
#include "primitives/softmax.h"

namespace rp::ops {

Status Softmax::lower(Lowering& b) const {
  RP_TRY(b.expect_rank(0, 1, kMaxRank));
  rp::Softmax step;
  step.beta = beta;
  step.logarithm = logarithm;
  return b.finish(softmax(b, step, b.in(0), b.output_type(0, b.in(0)->type)));
}

Status L2Normalization::lower(Lowering& b) const {
  constexpr float kLeastLength = 1e-6F;
  RP_TRY(b.expect_rank(0, 1, kMaxRank));
  Operand* x = b.in(0);
  Operand* squares = binary(b, Opcode::kMul, x, x, DataType::kFloat32);
  Operand* sums = reduce(b, Reduce::Mode::kSum, squares, 1U << (x->rank() - 1), DataType::kFloat32);
  Operand* lengths = clamp(b, unary(b, Opcode::kSqrt, sums), {.min = kLeastLength});
  return b.finish(binary(b, Opcode::kDiv, x, lengths, b.output_type(0, x->type)));
}

Status LocalResponseNormalization::lower(Lowering& b) const {
  RP_TRY(b.expect_rank(0, 1, kMaxRank));
  if (radius < 0) return invalid_model("its radius is {}; export the model again", radius);
  Operand* x = b.in(0);
  if (x->elements() == 0) return b.finish(x);
  // The sums come from pooling an image whose rows are the channels' squares, between zeros.
  const int64_t channels = x->shape.last();
  const int64_t reach = std::min(radius, channels - 1);
  Pool step;
  step.mode = Pool::Mode::kAverage;
  step.window.x.size = 2 * reach + 1;
  Operand* squares =
      b.reshape(binary(b, Opcode::kMul, x, x, DataType::kFloat32), {1, x->elements() / channels, channels, 1});
  const Shape zeros{0, 0, reach, 0};
  Operand* means = b.reshape(pool(b, step, pad(b, squares, zeros, zeros), DataType::kFloat32), x->shape);

  Expression e;
  const int value = e.input(0);
  const int mean = e.input(1);
  const int scaled = e.apply(Opcode::kMul, mean, e.constant(alpha * static_cast<float>(step.window.x.size)));
  const int base = e.apply(Opcode::kAdd, scaled, e.constant(bias));
  // The usual exponents are roots, which cost far less than a power.
  int factor = 0;
  if (beta == 0.5F || beta == 0.75F) {
    factor = e.apply(Opcode::kRsqrt, base);
    if (beta == 0.75F) factor = e.apply(Opcode::kMul, factor, e.apply(Opcode::kSqrt, factor));
  } else {
    factor = e.apply(Opcode::kPow, base, e.constant(-beta));
  }
  e.apply(Opcode::kMul, value, factor);
  return b.finish(elementwise(b, std::move(e), {x, means}, b.output_type(0, x->type)));
}

}  // namespace rp::ops
