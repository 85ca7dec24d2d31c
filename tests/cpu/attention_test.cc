#include <gtest/gtest.h>

#include "cpu/harness.h"
#include "primitives/copy.h"
#include "primitives/elementwise.h"
#include "primitives/matmul.h"
#include "primitives/softmax.h"

namespace rp::testing {
namespace {

using enum DataType;

Operand* product(Sketch& s, Operand* x, Operand* y, bool transposed = false) {
  MatMul step;
  step.transposed_weights = transposed;
  return matmul(s, step, x, y, nullptr, kFloat32);
}

// From [batch, time, heads, width], as exporters write it.
Operand* heads(Sketch& s, const Shape& shape, const Shape& order) {
  return transpose(s, s.variable(kFloat32, shape), order);
}

TEST(Attention, IsOneStepWithItsTransposesAndMask) {
  expect_matches_reference(
      40,
      [](Sketch& s) {
        const Shape q{s.between(1, 2), s.pick<int64_t>({1, 4, 5, 49, 70}), s.between(1, 4),
                      s.pick<int64_t>({3, 16, 40})};
        const int64_t length = s.pick<int64_t>({2, 17, 64, 90});
        const Shape k{q[0], length, s.chance(0.3) ? 1 : q[2], q[3]};
        Operand* queries = heads(s, q, {0, 2, 1, 3});
        const bool transposed = s.chance(0.5);
        Operand* scores =
            product(s, queries, heads(s, k, transposed ? Shape{0, 2, 1, 3} : Shape{0, 2, 3, 1}), transposed);
        if (s.chance(0.7)) scores = binary(s, Opcode::kMul, scores, 0.3F);
        if (s.chance(0.3)) scores = binary(s, Opcode::kAdd, s.variable(kFloat32, {q[0], 1, 1, length}), scores);
        if (s.chance(0.3)) scores = select(s, s.variable(kBool, {q[1], length}), scores, s.scalar(kFloat32, -1e9));
        Operand* weights = softmax(s, {}, scores, kFloat32);
        Operand* mixed = product(s, weights, heads(s, k.with(3, s.pick<int64_t>({1, 19, 64})), {0, 2, 1, 3}));
        return s.chance(0.7) ? transpose(s, mixed, {0, 2, 1, 3}) : mixed;
      },
      {.kernels = "attention"});
}

TEST(Attention, TakesScoresThatAreMadeTransposed) {
  expect_matches_reference(6,
                           [](Sketch& s) {
                             const Shape q{1, s.between(2, 60), 3, 8};
                             const Shape k{1, s.chance(0.5) ? q[1] : 21, 3, 8};
                             Operand* keys = heads(s, k, {0, 2, 1, 3});
                             Operand* scores = transpose(s, product(s, keys, heads(s, q, {0, 2, 3, 1})), {0, 1, 3, 2});
                             Operand* weights = softmax(s, {}, scores, kFloat32);
                             return product(s, weights, heads(s, k, {0, 2, 1, 3}));
                           },
                           {.kernels = "attention"});
}

TEST(Attention, CopiesThatAreNoViewsStay) {
  expect_matches_reference(12, [](Sketch& s) {
    // The reshape cuts across the transposed axes, and the last copy leaves out some columns.
    Operand* queries = s.reshape(transpose(s, s.variable(kFloat32, {10, 3, 4}), {1, 0, 2}), {2, 15, 4});
    Operand* keys = slice(s, s.variable(kFloat32, {2, 4, 30}), 2, 29, 12, s.pick<int64_t>({-1, -2}));
    Operand* weights = softmax(s, {}, product(s, queries, keys), kFloat32);
    Operand* mixed = product(s, weights, slice(s, s.variable(kFloat32, {2, 12, 9}), 2, 2, 6));
    return s.chance(0.5) ? slice(s, mixed, 2, 1, 4) : transpose(s, s.reshape(mixed, {3, 10, 6}), {1, 0, 2});
  });
}

}  // namespace
}  // namespace rp::testing
