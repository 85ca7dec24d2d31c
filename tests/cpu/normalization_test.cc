#include <gtest/gtest.h>

#include "cpu/harness.h"
#include "primitives/elementwise.h"
#include "primitives/reduce.h"

namespace rp::testing {
namespace {

using enum DataType;
using enum Opcode;

Operand* row_mean(Sketch& s, Operand* x) { return reduce(s, Reduce::Mode::kMean, x, 1U << (x->rank() - 1), kFloat32); }

Operand* rows_to_normalize(Sketch& s) {
  return s.variable(kFloat32,
                    {s.between(1, 2), s.pick<int64_t>({1, 5, 21, 40}), s.pick<int64_t>({8, 21, 40, 384, 4200})},
                    s.pick({Fill::kRandom, Fill::kPositive}));
}

Operand* square_of(Sketch& s, Operand* x) { return s.chance(0.5) ? binary(s, kMul, x, x) : binary(s, kPow, x, 2.0F); }

Operand* in_any_order(Sketch& s, Opcode op, Operand* a, Operand* b) {
  return s.chance(0.5) ? binary(s, op, a, b) : binary(s, op, b, a);
}

Operand* layer_norm(Sketch& s, Operand* x) {
  const auto by_column = [&] { return s.fixed(kFloat32, {x->shape.last()}); };
  Operand* mean = row_mean(s, x);
  Operand* centered = binary(s, kSub, x, mean);
  Operand* squares = s.chance(0.5) ? binary(s, kSquaredDifference, x, mean) : square_of(s, centered);
  Operand* variance = binary(s, kAdd, row_mean(s, squares), s.scalar(kFloat32, s.pick({1e-5, 0.1})));
  if (s.chance(0.3)) {
    Operand* y = binary(s, kDiv, centered, unary(s, kSqrt, variance));
    if (s.chance(0.7)) y = in_any_order(s, kMul, y, by_column());
    return s.chance(0.7) ? in_any_order(s, kAdd, y, by_column()) : y;
  }
  Operand* inverse = unary(s, kRsqrt, variance);
  if (s.chance(0.8)) inverse = in_any_order(s, kMul, inverse, by_column());
  if (s.chance(0.3)) return in_any_order(s, kMul, centered, inverse);
  Operand* shift = s.chance(0.5) ? binary(s, kSub, by_column(), in_any_order(s, kMul, mean, inverse))
                                 : in_any_order(s, kAdd, binary(s, kMul, unary(s, kNeg, mean), inverse), by_column());
  return in_any_order(s, kAdd, in_any_order(s, kMul, x, inverse), shift);
}

TEST(Normalization, LayerNormIsOneStepHoweverItIsSpelt) {
  expect_matches_reference(60, [](Sketch& s) { return layer_norm(s, rows_to_normalize(s)); },
                           {.kernels = "normalization"});
}

TEST(Normalization, SoIsRmsNorm) {
  expect_matches_reference(12,
                           [](Sketch& s) {
                             Operand* x = rows_to_normalize(s);
                             Operand* inverse = unary(s, kRsqrt, binary(s, kAdd, row_mean(s, square_of(s, x)), 1e-3F));
                             return in_any_order(s, kMul, in_any_order(s, kMul, x, inverse),
                                                 s.fixed(kFloat32, {x->shape.last()}));
                           },
                           {.kernels = "normalization"});
}

TEST(Normalization, LongRowsStayAccurate) {
  expect_matches_reference(2, [](Sketch& s) {
    Operand* x = s.constant(kFloat32, {1, 300000});
    for (float& value : x->span<float>()) value = s.chance(0.9) ? 0.7F : 0.2F;
    return layer_norm(s, s.variable_like(*x));
  });
}

TEST(Normalization, OneMayFollowAnother) {
  expect_matches_reference(12, [](Sketch& s) { return layer_norm(s, layer_norm(s, rows_to_normalize(s))); });
}

// Each choice can make it something else, which must still come out right.
TEST(Normalization, LookAlikesKeepTheirMeaning) {
  expect_matches_reference(150, [](Sketch& s) {
    const Shape square{9, 9};
    Operand* x = s.variable(kFloat32, square, Fill::kPositive);
    Operand* other = s.variable(kFloat32, square, Fill::kPositive);
    const auto usually = [&](auto usual, auto odd) { return s.chance(0.9) ? usual : odd; };
    const auto mean_of = [&](Operand* of) {
      Operand* mean = reduce(s, usually(Reduce::Mode::kMean, Reduce::Mode::kSum), of, usually(2U, 1U), kFloat32);
      return s.reshape(mean, usually(Shape{9, 1}, Shape{1, 9}));
    };
    const auto weights = [&] { return s.fixed(kFloat32, usually(Shape{9}, s.pick<Shape>({{9, 1}, {1}, square}))); };
    Operand* mean = mean_of(usually(x, other));
    Operand* centered = binary(s, usually(kSub, kAdd), usually(x, other), mean);
    Operand* variance = mean_of(square_of(s, usually(centered, x)));
    Operand* inverse = unary(s, usually(kRsqrt, kSqrt), binary(s, kAdd, variance, 0.5F));
    Operand* y = binary(s, kMul, usually(centered, s.pick({x, unary(s, kNeg, centered)})), inverse, {},
                        usually(Clamp{}, Clamp{.min = 0}));
    for (int64_t steps = s.between(0, 3); steps > 0; --steps)
      y = in_any_order(s, s.pick({kMul, kAdd, kSub}), y, weights());
    return y;
  });
}

}  // namespace
}  // namespace rp::testing
