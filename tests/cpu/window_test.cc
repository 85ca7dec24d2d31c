// Pooling, resizing, reductions, sorting and softmax.
#include <gtest/gtest.h>

#include <cmath>

#include "cpu/harness.h"
#include "primitives/pool.h"
#include "primitives/reduce.h"
#include "primitives/resize.h"
#include "primitives/scan.h"
#include "primitives/softmax.h"
#include "primitives/sort.h"

namespace rp::testing {
namespace {

using enum DataType;

Operand* random_image(Sketch& s, DataType data) {
  const Shape shape{s.between(1, 2), s.between(1, 20), s.between(1, 20), s.pick<int64_t>({1, 3, 5, 16, 37, 64, 150})};
  return s.variable(s.type(data), shape, s.chance(0.2) ? Fill::kExtremes : Fill::kRandom);
}

Operand* random_pool(Sketch& s, DataType data, int64_t largest) {
  Operand* x = random_image(s, data);
  Pool step;
  step.mode = s.pick({Pool::Mode::kMax, Pool::Mode::kAverage});
  const int64_t height = s.between(1, largest);
  step.window.y = s.window_axis(height, x->shape[1]);
  const int64_t width = s.between(1, largest);
  step.window.x = s.window_axis(width, x->shape[2]);
  step.activation = s.activation();
  return pool(s, step, x, x->type);
}

TEST(Pool, AllTypes) {
  expect_matches_reference(60, [](Sketch& s) {
    return random_pool(s, s.pick({kFloat32, kInt8, kUint8, kInt16}), s.chance(0.8) ? 4 : 20);
  });
}

TEST(Pool, BytesRoundTiesExactlyAsTheReference) {
  expect_matches_reference(40, [](Sketch& s) { return random_pool(s, s.pick({kInt8, kUint8}), 4); }, {.steps = 0});
}

TEST(Resize, AllTypes) {
  expect_matches_reference(40, [](Sketch& s) {
    Resize step;
    step.mode = s.pick({Resize::Mode::kNearest, Resize::Mode::kBilinear});
    step.align_corners = s.chance(0.3);
    step.half_pixel_centers = !step.align_corners && s.chance(0.5);
    Operand* x = random_image(s, s.pick({kFloat32, kInt8, kUint8, kInt16}));
    const int64_t height = s.between(1, 30);
    return resize(s, step, x, height, s.between(1, 30));
  });
}

TEST(Reduce, AnyAxes) {
  using enum Reduce::Mode;
  expect_matches_reference(90, [](Sketch& s) {
    const DataType data = s.pick({kFloat32, kFloat32, kInt8, kUint8, kInt16});
    Operand* x = s.chance(0.8) ? random_image(s, data) : s.variable(s.type(data), {2, 1, 9000, 3});
    const Reduce::Mode mode = s.pick({kSum, kMean, kMax, kMin});
    const TensorType output = mode == kMax || mode == kMin ? x->type : s.type(data, mode == kSum ? 40 : 1);
    return reduce(s, mode, x, static_cast<uint32_t>(s.between(0, 15)), output);
  });
}

TEST(Reduce, ExtremesOfRows) {
  expect_matches_reference(24,
                           [](Sketch& s) {
                             Operand* x = s.variable(s.type(s.pick({kFloat32, kUint8})),
                                                     {s.between(1, 40), s.pick<int64_t>({2, 7, 16, 64, 80, 131})},
                                                     s.pick({Fill::kRandom, Fill::kPositive}));
                             return reduce(s, s.pick({Reduce::Mode::kMax, Reduce::Mode::kMin}), x, 0b10, x->type);
                           },
                           {.tolerance = 0, .steps = 0, .kernels = "reduce"});
}

TEST(Reduce, ImagesThatThreadsShare) {
  expect_matches_reference(16, [](Sketch& s) {
    const DataType data = s.pick({kFloat32, kUint8});
    const int64_t side = s.pick<int64_t>({7, 13, 29});
    Operand* x = s.variable(s.type(data), {1, side, side, side == 7 ? s.between(3000, 5000) : s.between(100, 700)});
    return reduce(s, s.pick({Reduce::Mode::kMean, Reduce::Mode::kMax}), x, 0b110, x->type);
  });
}

TEST(Reduce, FirstOfEqualValuesWins) {
  expect_matches_reference(20, [](Sketch& s) {
    Operand* x = random_image(s, s.pick({kFloat32, kInt8, kUint8}));
    const Reduce::Mode mode = s.pick({Reduce::Mode::kArgMax, Reduce::Mode::kArgMin});
    const uint32_t axis = 1U << s.between(0, 3);
    return reduce(s, mode, x, axis, s.pick({kInt32, kInt64}));
  });
}

TEST(Reduce, PeaksAlongLongAxesOfBytes) {
  expect_matches_reference(12, [](Sketch& s) {
    Operand* x = s.variable(s.type(kUint8), {2, s.pick<int64_t>({100, 2047, 2048}), s.pick<int64_t>({1, 3, 70})});
    return reduce(s, s.pick({Reduce::Mode::kArgMax, Reduce::Mode::kArgMin}), x, 0b010, kInt32);
  });
}

TEST(Reduce, PeaksAmongTiesAndSpecialValues) {
  expect_matches_reference(20, [](Sketch& s) {
    Operand* x = s.constant(kFloat32, {s.between(1, 90), s.pick<int64_t>({2, 5, 21, 32, 33, 70})});
    const float common = s.pick<float>({NAN, -INFINITY, INFINITY, 0});
    for (float& value : x->span<float>()) value = s.chance(0.8) ? common : s.pick<float>({-2, 1, 1, NAN, -INFINITY});
    return reduce(s, s.pick({Reduce::Mode::kArgMax, Reduce::Mode::kArgMin}), s.variable_like(*x),
                  s.pick({0b01U, 0b10U, 0b10U}), kInt32);
  });
}

TEST(Reduce, IntegersFlagsAndProducts) {
  using enum Reduce::Mode;
  expect_matches_reference(50, [](Sketch& s) {
    const DataType data = s.pick({kInt32, kInt64, kBool, kFloat32});
    const Reduce::Mode mode = data == kFloat32 ? kProduct
                              : data == kBool  ? s.pick({kMax, kMin})
                                               : s.pick({kSum, kProduct, kMax, kMin});
    Operand* x = s.variable(data, {s.between(1, 300), s.between(1, 5), s.between(1, 40)});
    return reduce(s, mode, x, static_cast<uint32_t>(s.between(1, 7)), data);
  });
}

TEST(Scan, EveryDirection) {
  expect_matches_reference(40, [](Sketch& s) {
    Scan attributes;
    attributes.exclusive = s.chance(0.5);
    attributes.reverse = s.chance(0.5);
    Operand* x = s.variable(s.pick({kFloat32, kInt32, kInt64}), {s.between(1, 300), s.between(1, 9), s.between(1, 40)});
    return scan(s, attributes, x, static_cast<int>(s.between(0, 2)));
  });
}

TEST(Sort, LargestWithTiesAndSpecialValues) {
  expect_matches_reference(30, [](Sketch& s) {
    const Shape shape{s.between(1, 4), s.pick<int64_t>({1, 7, 100, 1500})};
    Operand* x = s.fixed(kFloat32, shape);
    for (int64_t i = 0; i < x->elements(); ++i) {
      if (s.chance(0.2))
        x->as<float>()[i] = s.pick<float>({0.0F, -0.0F, 0.5F, 0.99F, -INFINITY, s.chance(0.1) ? NAN : 1});
    }
    return largest_positions(s, s.variable_like(*x), s.between(1, std::min<int64_t>(shape[1], 120)), kInt32);
  });
}

TEST(Sort, LongRowsInAnyOrder) {
  expect_matches_reference(4, [](Sketch& s) {
    Operand* x = s.fixed(kFloat32, {2, 40'000});
    std::sort(x->as<float>(), x->as<float>() + 20'000);
    std::fill_n(x->as<float>() + 45'000, 30'000, 0.5F);
    return largest_positions(s, s.variable_like(*x), s.pick<int64_t>({3, 25'000, 40'000}), kInt32);
  });
}

TEST(Softmax, AllTypes) {
  expect_matches_reference(40, [](Sketch& s) {
    const DataType data = s.pick({kFloat32, kFloat32, kInt8, kUint8, kInt16});
    const Shape shape{s.between(1, 90), s.pick<int64_t>({1, 2, 6, 7, 16, 45, 1001})};
    Softmax step;
    step.beta = s.pick<float>({1, 0.3F, -2, 0, 150});
    step.logarithm = s.chance(0.3);
    Operand* x = s.variable(s.type(data), shape);
    return softmax(s, step, x, s.type(data, step.logarithm ? 16 : 1));
  });
}

}  // namespace
}  // namespace rp::testing
