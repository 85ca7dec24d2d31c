#include "ops/elementwise.h"

#include "graph/lowering.h"
#include "ops/complex.h"
#include "primitives/copy.h"
#include "primitives/elementwise.h"
#include "primitives/gather.h"
#include "primitives/string_equal.h"
#include "selection/kept.h"
#include "selection/require.h"

namespace rp::ops {
namespace {

Status expect_same_type(const Operand& x, const Operand& y) {
  if (x.type.data == y.type.data) return {};
  return invalid_model("it mixes {} and {}; export the model again", x.type.data, y.type.data);
}

// Wide integers count as themselves in arithmetic, even where a converter has left a scale on them.
TensorType arithmetic_type(const TensorType& type) { return element_bits(type.data) > 16 ? type.data : type; }

// For the types that no formula takes: each element is gathered from one of the two, laid end to end.
Operand* select_by_index(Builder& b, Operand* condition, Operand* then, Operand* otherwise) {
  Operand* const both[] = {b.reshape(then, {then->elements()}), b.reshape(otherwise, {otherwise->elements()})};
  const auto positions = [&](const Operand* x, int64_t first) {
    return b.reshape(b.sequence(DataType::kInt64, x->elements(), first), x->shape);
  };
  Operand* firsts = positions(then, 0);
  Operand* picks = select(b, condition, firsts, positions(otherwise, then->elements()));
  return gather_along(b, concatenate(b, both, 0), 0, picks);
}

// No formula holds strings, so they are picked by index from both sides together.
Operand* select_strings(Builder& b, Operand* condition, Operand* then, Operand* otherwise) {
  const auto places = [&](const Operand* side, int64_t first) {
    return b.reshape(b.sequence(DataType::kInt32, side->elements(), first), side->shape);
  };
  Operand* const sides[] = {b.reshape(then, {then->elements()}), b.reshape(otherwise, {otherwise->elements()})};
  Operand* first_places = places(then, 0);
  Operand* chosen = select(b, condition, first_places, places(otherwise, then->elements()));
  return gather_along(b, concatenate(b, sides, 0), 0, chosen);
}

}  // namespace

Status Unary::lower(Lowering& b) const { return b.finish(unary(b, opcode, b.in(0), b.output_type(0, b.in(0)->type))); }

Status Binary::lower(Lowering& b) const {
  Operand* x = b.in(swapped ? 1 : 0);
  Operand* y = b.in(swapped ? 0 : 1);
  RP_TRY(expect_same_type(*x, *y));
  if (is_complex(x->type.data)) {
    RP_REQUIRE(Part::kComplex);
    return b.finish(complex_binary(b, opcode, x, y));
  }
  if (x->type.data == DataType::kString && (opcode == Opcode::kEqual || opcode == Opcode::kNotEqual)) {
    RP_REQUIRE(Part::kHostSteps);
    Operand* equal = string_equal(b, x, y);
    return b.finish(opcode == Opcode::kEqual ? equal : unary(b, Opcode::kNot, equal));
  }
  const auto operand = [&](Operand* input) {
    // These two pick one of the stored values.
    if (opcode == Opcode::kMin || opcode == Opcode::kMax) input = b.as_output(input);
    return b.reinterpret(input, arithmetic_type(input->type));
  };
  x = operand(x);
  return b.finish(binary(b, opcode, x, operand(y), arithmetic_type(b.output_type(0, {})), activation));
}

Status Square::lower(Lowering& b) const {
  Expression e;
  const int x = e.input(0);
  e.apply(Opcode::kMul, x, x);
  return b.finish(elementwise(b, std::move(e), {b.in(0)}, b.output_type(0, b.in(0)->type)));
}

Status Clip::lower(Lowering& b) const { return b.finish(clamp(b, b.in(0), range, b.output_type(0, b.in(0)->type))); }

Status LeakyRelu::lower(Lowering& b) const {
  return b.finish(binary(b, Opcode::kPrelu, b.in(0), alpha, b.output_type(0, b.in(0)->type)));
}

Status AddN::lower(Lowering& b) const {
  const size_t count = b.inputs().size();
  const TensorType type = b.output_type(0, b.in(0)->type);
  Operand* sum = b.in(0);
  for (size_t i = 1; i < count; ++i) {
    RP_TRY(expect_same_type(*b.in(0), *b.in(i)));
    sum = binary(b, Opcode::kAdd, sum, b.in(i), i + 1 < count && type.quantized() ? DataType::kFloat32 : type);
  }
  return b.finish(sum);
}

Status Select::lower(Lowering& b) const {
  RP_TRY(b.expect_type(0, DataType::kBool));
  RP_TRY(expect_same_type(*b.in(1), *b.in(2)));
  Operand* condition = b.in(0);
  if (vector_picks_rows && condition->rank() == 1 && b.in(1)->rank() > 1) {
    condition = b.reshape(condition, Shape::filled(b.in(1)->rank(), 1).with(0, condition->elements()));
  }
  if (!is_real(b.in(1)->type.data)) return b.finish(select_by_index(b, condition, b.in(1), b.in(2)));
  if (b.in(1)->type.data == DataType::kString) return b.finish(select_strings(b, condition, b.in(1), b.in(2)));
  Operand* then = b.as_output(b.in(1));
  return b.finish(select(b, condition, then, b.as_output(b.in(2))));
}

}  // namespace rp::ops
