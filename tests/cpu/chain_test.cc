#include <gtest/gtest.h>

#include "cpu/harness.h"
#include "primitives/conv.h"
#include "primitives/elementwise.h"
#include "primitives/pool.h"

namespace rp::testing {
namespace {

using enum DataType;

Operand* random_layer(Sketch& s, Operand* x) {
  const int64_t size = s.pick<int64_t>({1, 2, 3, 5});
  Window window{{.size = size, .stride = x->shape[1] > 30 ? s.between(1, 2) : 1, .dilation = s.between(1, 2)},
                {.size = size}};
  window.x.pad_same(x->shape[2]);
  if (s.chance(0.7)) window.y.pad_same(x->shape[1]);
  if (s.chance(0.15)) {
    Pool step;
    step.window = window;
    return pool(s, step, x, x->type);
  }
  Conv step;
  step.window = window;
  step.depthwise = size > 2;
  step.activation = {-1, 1};
  const Shape shape{step.depthwise ? 1 : s.between(3, 20), size, size, x->shape[3]};
  Operand* weights = s.fixed(s.weight_type(x->type.data, shape, -1), shape);
  Operand* y = conv(s, step, x, weights, nullptr, s.type(x->type.data));
  if (s.chance(0.6)) return y;
  Operand* other = s.variable(y->type, s.pick<Shape>({y->shape, y->shape.with(2, 1), {y->shape[3]}}));
  return binary(s, Opcode::kMul, y, other);
}

// Above all, this checks that bands give the same bits as whole layers, since the two differ in their thread counts.
TEST(Chain, BandsOfRandomLayers) {
  for (const DataType data : {kFloat32, kUint8}) {
    expect_matches_reference(16,
                             [data](Sketch& s) {
                               const Shape shape{1, s.between(60, 90), s.between(3, 9), s.between(3, 20)};
                               Operand* x = s.variable(s.type(data), shape);
                               for (int layer = 0; layer < 4; ++layer) x = random_layer(s, x);
                               return x;
                             },
                             {.tolerance = 1e-4, .outliers = data == kUint8 ? 0.01 : 0, .kernel_of_team = "chain"});
  }
}

// Bands of a pixel or two must not take the kernel for so few rows, which adds in another order.
TEST(Chain, BandsOfFewPixelsUnderHalfWeights) {
  expect_matches_reference(4, [](Sketch& s) {
    Conv strided;
    strided.window = {{.stride = 2}, {.stride = 2}};
    Conv wide;
    wide.window.y = {.size = 3, .before = 1, .after = 1};
    Operand* x =
        conv(s, wide, s.variable(kFloat32, {1, 32, 2, 4}), s.fixed(kFloat16, {2048, 3, 1, 4}), nullptr, kFloat32);
    strided.window.y.size = 2;
    return conv(s, strided, x, s.fixed(kFloat16, {24, 2, 1, 2048}), nullptr, kFloat32);
  });
}

}  // namespace
}  // namespace rp::testing
