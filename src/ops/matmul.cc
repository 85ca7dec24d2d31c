#include "ops/matmul.h"

#include "graph/lowering.h"
#include "ops/complex.h"
#include "primitives/copy.h"
#include "primitives/elementwise.h"
#include "primitives/matmul.h"

namespace rp::ops {
namespace {

Status expect_rows(const Operand& x, const Shape& weights, bool keep_dims) {
  const int64_t depth = weights[1];
  if (depth != 0 && x.elements() % depth == 0 && (!keep_dims || (x.rank() != 0 && x.shape.last() == depth))) return {};
  return invalid_data("an input of shape {} doesn't fit weights of shape {}; check the model's input shape", x.shape,
                      weights);
}

}  // namespace

Status FullyConnected::lower(Lowering& b) const {
  RP_TRY(b.expect_rank(1, 2));
  Operand* x = b.in(0);
  const Shape& weights = b.in(1)->shape;
  const int64_t depth = weights[1];
  RP_TRY(expect_rows(*x, weights, keep_dims));
  MatMul step;
  step.transposed_weights = true;
  step.activation = activation;
  step.dynamic = dynamic;
  Operand* y =
      matmul(b, step, b.reshape(x, {x->elements() / depth, depth}), b.in(1), b.in(2), b.output_type(0, x->type));
  return b.finish(keep_dims ? b.reshape(y, x->shape.with(x->rank() - 1, weights[0])) : y);
}

// The importer has checked the weights and their scales.
Status BlockFullyConnected::lower(Lowering& b) const {
  using enum BlockMatMul::Input;
  Operand* x = b.in(kX);
  const int64_t columns = b.in(kWeights)->shape[0];
  const int64_t depth = 2 * b.in(kWeights)->shape[1];
  RP_TRY(b.expect_type(kX, DataType::kFloat32));
  RP_TRY(expect_rows(*x, {columns, depth}, keep_dims));
  if (const Operand* bias = b.in(kBias)) {
    RP_TRY(b.expect_type(kBias, DataType::kFloat32));
    RP_TRY(check_bias(*bias, columns));
  }
  Operand* scales = b.reshape(b.in(kScales), {columns, b.in(kScales)->elements() / columns});
  const int64_t rows = x->elements() / depth;
  Operand* y = b.emit(step, {b.reshape(x, {rows, depth}), b.in(kWeights), scales, b.in(kBias)}, DataType::kFloat32,
                      {rows, columns});
  return b.finish(keep_dims ? b.reshape(y, x->shape.with(x->rank() - 1, columns)) : y);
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
