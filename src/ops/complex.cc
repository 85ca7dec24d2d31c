#include "ops/complex.h"

#include "graph/lowering.h"
#include "primitives/copy.h"
#include "primitives/elementwise.h"

namespace rp::ops {
namespace {

// a * b, plus or minus c * d.
Operand* combine_products(Builder& b, Opcode opcode, std::vector<Operand*> factors) {
  Expression e;
  for (int i = 0; i < 4; ++i) e.input(i);
  const int first = e.apply(Opcode::kMul, 0, 1);
  e.apply(opcode, first, e.apply(Opcode::kMul, 2, 3));
  const TensorType type = factors[0]->type;
  return elementwise(b, std::move(e), std::move(factors), type);
}

}  // namespace

ComplexParts split_complex(Builder& b, Operand* x) {
  const DataType type = x->type.data == DataType::kComplex64 ? DataType::kFloat32 : DataType::kFloat64;
  Operand* pairs = b.view(x, type, {x->elements(), 2}, 0);
  const auto part = [&](int64_t index) { return b.reshape(slice(b, pairs, 1, index, 1), x->shape); };
  return {part(0), part(1)};
}

Operand* join_complex(Builder& b, ComplexParts parts) {
  const Shape column{parts.real->elements(), 1};
  Operand* const columns[] = {b.reshape(parts.real, column), b.reshape(parts.imaginary, column)};
  const DataType type = parts.real->type.data == DataType::kFloat32 ? DataType::kComplex64 : DataType::kComplex128;
  return b.view(concatenate(b, columns, 1), type, parts.real->shape, 0);
}

Operand* complex_binary(Builder& b, Opcode opcode, Operand* x, Operand* y) {
  const ComplexParts p = split_complex(b, x);
  const ComplexParts q = split_complex(b, y);
  if (opcode == Opcode::kAdd || opcode == Opcode::kSub) {
    return join_complex(b, {binary(b, opcode, p.real, q.real), binary(b, opcode, p.imaginary, q.imaginary)});
  }
  if (opcode != Opcode::kMul)
    return b.fail(unsupported("it is not defined on {} tensors; use their parts", x->type.data));
  return join_complex(b, {combine_products(b, Opcode::kSub, {p.real, q.real, p.imaginary, q.imaginary}),
                          combine_products(b, Opcode::kAdd, {p.real, q.imaginary, p.imaginary, q.real})});
}

Status ComplexPart::lower(Lowering& b) const {
  if (!is_complex(b.in(0)->type.data)) return b.expect_type(0, DataType::kComplex64);
  const auto [real, imaginary] = split_complex(b, b.in(0));
  if (part != Part::kMagnitude) return b.finish(part == Part::kReal ? real : imaginary);
  return b.finish(unary(b, Opcode::kSqrt, combine_products(b, Opcode::kAdd, {real, real, imaginary, imaginary})));
}

}  // namespace rp::ops
