// The rewrites that leave work out.
#include <gtest/gtest.h>

#include "cpu/harness.h"
#include "passes/program_passes.h"
#include "primitives/conv.h"
#include "primitives/copy.h"
#include "primitives/elementwise.h"
#include "primitives/pool.h"
#include "primitives/resize.h"

namespace rp::testing {
namespace {

using enum DataType;

Operand* convolved(Sketch& s, Operand* x, int64_t size, int64_t channels, Window window = {}, Clamp activation = {}) {
  Conv step;
  step.window = window;
  step.window.y.size = step.window.x.size = size;
  step.window.y.pad_same(x->shape[1]);
  step.window.x.pad_same(x->shape[2]);
  step.activation = activation;
  const Shape shape{channels, size, size, x->shape[3]};
  Operand* weights = s.fixed(s.weight_type(x->type.data, shape, 0), shape);
  Operand* bias = s.fixed(x->type.quantized() ? kInt32 : kFloat32, {channels});
  return conv(s, step, x, weights, bias, s.type(x->type.data, 6));
}

Window strides(int64_t y, int64_t x) { return {{.stride = y}, {.stride = x}}; }

// In all Convs, after a pass.
int64_t convolved_pixels(Status (*pass)(Program&), const std::function<Operand*(Sketch&)>& build) {
  Program program;
  Sketch s(program, 0);
  program.outputs = {build(s)};
  EXPECT_TRUE(pass(program).ok());
  int64_t pixels = 0;
  for (const Instruction& step : program.instructions)
    pixels += step.as<Conv>() ? step.outputs[0]->shape.product(0, 3) : 0;
  return pixels;
}

TEST(UnreadPixels, AResidualBlockBeforeAStrideComputesAQuarter) {
  const auto build = [](Sketch& s) {
    Operand* x = s.variable(kFloat32, {1, 8, 8, 16});
    Operand* y = binary(s, Opcode::kAdd, x, convolved(s, convolved(s, convolved(s, x, 1, 4), 3, 4), 1, 16));
    return binary(s, Opcode::kAdd, convolved(s, y, 1, 8, strides(2, 2)), convolved(s, y, 1, 8, strides(2, 2)));
  };
  EXPECT_EQ(convolved_pixels(&skip_unread_pixels, build), 64 + 4 * 16);
}

TEST(UnreadPixels, ChangeNoResult) {
  for (const DataType data : {kFloat32, kInt8}) {
    expect_matches_reference(
        60,
        [data](Sketch& s) {
          const auto random_strides = [&] {
            return strides(s.pick<int64_t>({1, 2, 2, 3, 20}), s.pick<int64_t>({1, 2, 2}));
          };
          Operand* x = s.variable(s.type(data), {s.between(1, 2), s.between(1, 14), s.between(1, 14), 5});
          for (int64_t steps = s.between(1, 4); steps > 0; --steps) {
            Operand* y =
                convolved(s, x, s.pick<int64_t>({1, 1, 3}), 5, s.chance(0.2) ? random_strides() : Window{}, {-1, 1});
            const Shape other = s.pick<Shape>({{5}, {x->shape[0], 1, 1, 5}, y->shape.with(1, 1), y->shape});
            x = s.chance(0.3) ? y
                              : binary(s, Opcode::kAdd, y,
                                       s.chance(0.5) && x->shape == y->shape ? x : s.variable(y->type, other));
          }
          const Window window = random_strides();
          Operand* y = convolved(s, x, 1, 7, window);
          if (s.chance(0.3)) return y;
          Operand* twin = convolved(s, x, s.pick<int64_t>({1, 1, 1, 2}), 7, s.chance(0.8) ? window : strides(20, 20));
          return binary(s, Opcode::kMax, y, twin);
        },
        {.outliers = data == kInt8 ? 0.01 : 0});
  }
}

TEST(Joins, OfConvolutionsNeedNoCopy) {
  expect_matches_reference(8,
                           [](Sketch& s) {
                             Operand* x = s.variable(kFloat32, {2, s.between(1, 9), s.between(1, 9), 6});
                             Operand* parts[] = {convolved(s, x, 1, 19), convolved(s, x, 1, 19)};
                             return concatenate(s, parts, s.pick({0, 3}));
                           },
                           {.kernels = "gemm_f32 gemm_f32"});
}

TEST(Joins, OfAnythingAlongAnyAxis) {
  for (const DataType data : {kFloat32, kUint8}) {
    expect_matches_reference(
        30,
        [data](Sketch& s) {
          const int axis = s.pick({0, 1, 2, 3, 3, 3});
          Operand* x =
              s.variable(s.type(data), {s.pick<int64_t>({1, 1, 2}), s.pick<int64_t>({1, 5, 40}), s.between(1, 14), 20});
          std::vector<Operand*> parts;
          for (int64_t count = s.between(2, 4); count > 0; --count) {
            Operand* part = x;
            for (int64_t layers = s.between(0, 2); layers > 0; --layers)
              part = convolved(s, part, s.pick<int64_t>({1, 1, 3}), axis == 3 ? s.pick<int64_t>({3, 20, 33}) : 20);
            if (part != x && s.chance(0.7))
              part = binary(s, Opcode::kMax, part, s.variable(part->type, part->shape), x->type);
            parts.push_back(convert(s, part, x->type));
            if (s.chance(0.1)) parts.push_back(parts.back());
          }
          Operand* whole = concatenate(s, parts, axis);
          if (s.chance(0.5)) return whole;
          Operand* nested[] = {whole, s.chance(0.5) ? parts[0] : whole};
          return concatenate(s, nested, axis);
        },
        {.outliers = data == kUint8 ? 0.01 : 0});
  }
}

Operand* averaged(Sketch& s, Operand* x, int64_t stride, Clamp activation = {}) {
  Pool step;
  step.mode = Pool::Mode::kAverage;
  step.window = {{.size = 3, .stride = stride}, {.size = 2, .stride = stride}};
  step.window.y.pad_same(x->shape[1]);
  step.window.x.pad_same(x->shape[2]);
  step.activation = activation;
  return pool(s, step, x, kFloat32);
}

TEST(PointwiseConvolutions, GoToTheSmallerImage) {
  const auto image = [](Sketch& s) { return s.variable(kFloat32, {1, 8, 8, 32}); };
  const auto pixels = [](const auto& build) { return convolved_pixels(&move_pointwise_convolutions, build); };
  EXPECT_EQ(pixels([&](Sketch& s) { return convolved(s, resize(s, {}, image(s), 16, 16), 1, 24); }), 64);
  EXPECT_EQ(pixels([&](Sketch& s) { return averaged(s, convolved(s, image(s), 1, 32), 2); }), 16);
  EXPECT_EQ(pixels([&](Sketch& s) { return averaged(s, convolved(s, image(s), 1, 32, {}, {.min = 0}), 2); }), 64);
}

TEST(PointwiseConvolutions, ChangeNoResult) {
  expect_matches_reference(60, [](Sketch& s) {
    Operand* x = s.variable(kFloat32, {s.between(1, 2), s.between(2, 9), s.between(2, 9), s.pick<int64_t>({3, 40})});
    for (int step = 0; step < 4; ++step) {
      const Clamp activation = s.chance(0.5) ? Clamp{} : s.activation();
      Resize resizing;
      resizing.mode = s.pick({Resize::Mode::kNearest, Resize::Mode::kBilinear});
      resizing.half_pixel_centers = s.chance(0.5);
      if (s.chance(0.5)) {
        x = convolved(s, x, 1, s.pick<int64_t>({4, 19, 40}), {}, activation);
      } else if (s.chance(0.5)) {
        x = averaged(s, x, s.between(1, 2), activation);
      } else {
        const int64_t height = s.between(2, 20);
        x = resize(s, resizing, x, height, s.between(2, 20));
      }
    }
    return x;
  });
}

}  // namespace
}  // namespace rp::testing
