// Convolutions and matrix products, on shapes with a remainder along every axis.
#include <gtest/gtest.h>

#include <cmath>

#include "cpu/block_product.h"
#include "cpu/harness.h"
#include "cpu/tiers.h"
#include "primitives/conv.h"
#include "primitives/elementwise.h"
#include "primitives/matmul.h"

namespace rp::testing {
namespace {

using enum DataType;

struct Numbers {
  const char* name;
  DataType x, weights, bias;
  Fill fill = Fill::kRandom;
  DynamicQuantization dynamic = DynamicQuantization::kNone;
};

constexpr Numbers kNumbers[] = {
    {"Float", kFloat32, kFloat32, kFloat32},
    {"HalfWeights", kFloat32, kFloat16, kFloat32},
    {"DequantizedWeights", kFloat32, kInt8, kFloat32},
    {"Int8", kInt8, kInt8, kInt32},
    {"Uint8", kUint8, kUint8, kInt32},
    {"Int8Extremes", kInt8, kInt8, kInt32, Fill::kExtremes},
    {"Uint8Extremes", kUint8, kUint8, kInt32, Fill::kExtremes},
    {"Int16", kInt16, kInt8, kInt64},
    {"Symmetric", kFloat32, kInt8, kFloat32, Fill::kRandom, DynamicQuantization::kSymmetric},
    {"Asymmetric", kFloat32, kInt8, kFloat32, Fill::kRandom, DynamicQuantization::kAsymmetric},
};

struct Operands {
  Operand* x;
  Operand* weights;
  Operand* bias;
  TensorType output;
};

Operands make_operands(Sketch& s, const Numbers& numbers, const Shape& x, const Shape& weights, int channel_axis,
                       int64_t depth) {
  Operands operands{
      s.variable(s.type(numbers.x), x, numbers.fill),
      s.fixed(s.weight_type(numbers.weights, weights, s.chance(0.7) ? channel_axis : -1), weights, numbers.fill),
      s.chance(0.8) ? s.fixed(numbers.bias, {weights[channel_axis]}) : nullptr};
  if (s.chance(0.2)) operands.weights = s.variable_like(*operands.weights);
  if (operands.bias != nullptr && s.chance(0.2)) operands.bias = s.variable_like(*operands.bias);
  const auto terms = static_cast<float>(depth);
  operands.output = s.type(numbers.x, numbers.fill == Fill::kExtremes ? terms : std::sqrt(terms));
  return operands;
}

Shape random_image(Sketch& s, int64_t channels) {
  return {s.pick<int64_t>({1, 1, 2}), s.between(1, 13), s.between(1, 27), channels};
}

class Linear : public ::testing::TestWithParam<Numbers> {};

TEST_P(Linear, Convolution) {
  expect_matches_reference(24, [](Sketch& s) {
    const int64_t groups = s.pick<int64_t>({1, 1, 1, 2, 3});
    const int64_t depth = s.pick<int64_t>({1, 3, 4, 7, 16, 33});
    const Shape image = random_image(s, groups * depth);
    const Shape weights{groups * s.pick<int64_t>({1, 5, 16, 24, 39, 47, 65}), s.pick<int64_t>({1, 1, 2, 3}),
                        s.pick<int64_t>({1, 1, 3, 5}), depth};
    Conv step;
    step.window = {s.window_axis(weights[1], image[1]), s.window_axis(weights[2], image[2])};
    step.activation = s.activation();
    step.dynamic = GetParam().dynamic;
    const Operands o = make_operands(s, GetParam(), image, weights, 0, weights.product(1, 4));
    return conv(s, step, o.x, o.weights, o.bias, o.output);
  });
}

TEST_P(Linear, Depthwise) {
  expect_matches_reference(40, [](Sketch& s) {
    const Shape image = random_image(s, s.pick<int64_t>({1, 3, 8, 16, 19, 32, 50, 77}));
    const Shape weights{1, s.pick<int64_t>({1, 3, 3, 4, 5}), s.pick<int64_t>({1, 2, 3, 3, 5, 7}),
                        image[3] * (s.chance(image[3] == 3 ? 0.7 : 0.25) ? 3 : 1)};
    Conv step;
    step.depthwise = true;
    step.window = {s.window_axis(weights[1], image[1]), s.window_axis(weights[2], image[2])};
    step.activation = s.activation();
    step.dynamic = GetParam().dynamic;
    const Operands o = make_operands(s, GetParam(), image, weights, 3, weights.product(1, 3));
    return conv(s, step, o.x, o.weights, o.bias, o.output);
  });
}

// Wide vectors take these two steps at a time.
TEST_P(Linear, ColumnsOfHalfVectors) {
  expect_matches_reference(16, [](Sketch& s) {
    const int64_t side = s.pick<int64_t>({1, 1, 3});
    const Shape image{1, s.between(3, 6), s.between(3, 13), s.pick<int64_t>({72, 136, side == 1 ? 1096 : 40})};
    const Shape weights{s.pick<int64_t>({7, 16, 21, 40, 56, 67, 88}), side, side, image[3]};
    Conv step;
    step.window = {s.window_axis(side, image[1]), s.window_axis(side, image[2])};
    step.activation = s.activation();
    step.dynamic = GetParam().dynamic;
    const Operands o = make_operands(s, GetParam(), image, weights, 0, weights.product(1, 4));
    return conv(s, step, o.x, o.weights, o.bias, o.output);
  });
}

// So many channels that they fall into blocks, with enough lines for packed ones to go round their ring.
TEST_P(Linear, WideDepthwise) {
  expect_matches_reference(12, [](Sketch& s) {
    const Shape image{s.between(1, 2), s.between(9, 19), s.pick<int64_t>({7, 14, 53}),
                      s.pick<int64_t>({131, 200, 261})};
    const int64_t size = s.pick<int64_t>({3, 3, 5, 7});
    const Shape weights{1, size, size, image[3]};
    Conv step;
    step.depthwise = true;
    step.window = {s.window_axis(size, image[1]), s.window_axis(size, image[2])};
    step.dynamic = GetParam().dynamic;
    const Operands o = make_operands(s, GetParam(), image, weights, 3, size * size);
    Operand* y = conv(s, step, o.x, o.weights, o.bias, o.output);
    return s.chance(0.5) ? y : binary(s, Opcode::kMax, y, s.variable(o.output, y->shape));
  });
}

TEST_P(Linear, TransposedConvolution) {
  expect_matches_reference(12, [](Sketch& s) {
    const Shape weights{s.pick<int64_t>({1, 6, 20}), s.between(1, 4), s.between(1, 5), s.pick<int64_t>({2, 9, 16})};
    const int64_t height = s.between(4, 11);
    const int64_t width = s.between(5, 14);
    ConvTranspose step;
    step.window = {{.size = weights[1], .stride = s.between(1, 3)}, {.size = weights[2], .stride = s.between(1, 3)}};
    if (s.chance(0.5)) {
      step.window.y.pad_same(height);
      step.window.x.pad_same(width);
    }
    step.activation = s.activation();
    step.dynamic = GetParam().dynamic;
    const Shape image{s.between(1, 2), step.window.y.output_size(height), step.window.x.output_size(width), weights[3]};
    const Operands o = make_operands(s, GetParam(), image, weights, 0, weights.product(1, 4));
    return conv_transpose(s, step, o.x, o.weights, o.bias, o.output, height, width);
  });
}

TEST_P(Linear, MatMul) {
  expect_matches_reference(24, [](Sketch& s) {
    const int64_t depth = s.pick<int64_t>({1, 6, 16, 67, 600});
    const int64_t columns = s.pick<int64_t>({1, 13, 32, 49, 130});
    MatMul step;
    step.transposed_weights = s.chance(0.5);
    step.activation = s.activation();
    step.dynamic = GetParam().dynamic;
    Shape x = s.pick<Shape>({{}, {2}, {2, 1}, {1, 3}});
    Shape weights = s.pick<Shape>({{}, {}, {1}, {2, 1}});
    x.append({s.pick<int64_t>({1, 2, 7, 15, 37}), depth});
    weights.append(step.transposed_weights ? Shape{columns, depth} : Shape{depth, columns});
    const Operands o =
        make_operands(s, GetParam(), x, weights, weights.rank() - (step.transposed_weights ? 2 : 1), depth);
    return matmul(s, step, o.x, o.weights, o.bias, o.output);
  });
}

TEST(LinearBatches, OfSmallMatrices) {
  expect_matches_reference(
      30,
      [](Sketch& s) {
        const DataType data = s.pick({kFloat32, kUint8, kInt8});
        const int64_t depth = s.between(1, 5);
        const int64_t columns = s.between(1, 5);
        MatMul step;
        step.transposed_weights = s.chance(0.5);
        step.activation = s.activation();
        Operand* x = s.variable(s.type(data), {s.pick<int64_t>({1, 3}), 50, s.between(1, 6), depth});
        Shape shape{s.pick<int64_t>({1, 3}), 50};
        shape.append(step.transposed_weights ? Shape{columns, depth} : Shape{depth, columns});
        Operand* weights = s.variable(s.type(data == kUint8 && s.chance(0.5) ? kInt8 : data), shape);
        return matmul(s, step, x, weights, nullptr, s.type(data, 1.5F));
      },
      {.kernel_of_team = "small_products"});
}

TEST(LinearBatches, OfFloatsThatAreNotWorthPacking) {
  expect_matches_reference(60,
                           [](Sketch& s) {
                             const bool few_rows = s.chance(0.5);
                             const int64_t rows = few_rows ? s.between(1, 4) : s.between(5, 14);
                             const auto side = [&] {
                               return few_rows ? s.pick<int64_t>({1, 3, 16, 37, 64, 333}) : s.between(1, 12);
                             };
                             const int64_t depth = side();
                             const int64_t columns = side();
                             MatMul step;
                             step.transposed_weights = s.chance(0.5);
                             step.activation = s.activation();
                             Shape shape{s.pick<int64_t>({1, 5})};
                             Operand* x = s.variable(kFloat32, {s.chance(0.5) ? 1 : shape[0], rows, depth});
                             shape.append(step.transposed_weights ? Shape{columns, depth} : Shape{depth, columns});
                             return matmul(s, step, x, s.variable(kFloat32, shape), nullptr, kFloat32);
                           },
                           {.kernels = "small_products"});
}

TEST(LinearBlocks, OfFourBitWeights) { expect_matches_reference(60, random_block_product, {.kernels = "gemm_blocks"}); }

// Large enough to keep float16 weights as they are, and those of four bits in four.
TEST_P(Linear, RowByNarrowWeights) {
  expect_matches_reference(10, [](Sketch& s) {
    const Shape weights{s.pick<int64_t>({257, 279, 300, 320}), s.pick<int64_t>({515, 640})};
    MatMul step;
    step.transposed_weights = s.chance(0.8);
    step.dynamic = GetParam().dynamic;
    const Shape stored = step.transposed_weights ? weights : Shape{weights[1], weights[0]};
    Operands o = make_operands(s, GetParam(), {s.between(1, 2), weights[1]}, stored, step.transposed_weights ? 0 : 1,
                               GetParam().weights == kInt8 ? 4 : weights[1]);
    o.weights = s.fixed(o.weights->type, stored, GetParam().fill);
    // Now and then the last one needs a fifth bit.
    for (int64_t i = 0; GetParam().weights == kInt8 && i < stored.elements(); ++i) o.weights->as<int8_t>()[i] >>= 4;
    if (GetParam().weights == kInt8 && s.chance(0.2)) o.weights->as<int8_t>()[stored.elements() - 1] = 8;
    return matmul(s, step, o.x, o.weights, o.bias, o.output);
  });
}

INSTANTIATE_TEST_SUITE_P(Types, Linear, ::testing::ValuesIn(kNumbers), [](const auto& row) { return row.param.name; });

TEST(LinearFloat, Winograd) {
  expect_matches_reference(
      24,
      [](Sketch& s) {
        const auto [height, width] =
            s.pick<std::pair<int64_t, int64_t>>({{3, 3}, {3, 3}, {5, 5}, {1, 7}, {7, 1}, {3, 5}, {5, 1}});
        const Shape image{s.between(1, 2), s.between(16, 21), s.between(16, 25), s.pick<int64_t>({64, 77})};
        Conv step;
        step.window = {{.size = height}, {.size = width}};
        if (s.chance(0.7)) {
          step.window.y.pad_same(image[1]);
          step.window.x.pad_same(image[2]);
        }
        Operand* x = s.variable(kFloat32, image);
        Operand* weights = s.fixed(kFloat32, {s.pick<int64_t>({64, 83}), height, width, image[3]});
        Operand* y = conv(s, step, x, weights, s.fixed(kFloat32, {weights->shape[0]}), kFloat32);
        if (s.chance(0.3)) return unary(s, Opcode::kHardSwish, y);
        return s.chance(0.5) ? y : binary(s, Opcode::kAdd, y, s.variable(kFloat32, y->shape), {}, {.min = 0});
      },
      {.tolerance = 1e-5, .kernels = "winograd_f32"});
}

TEST(LinearBytes, Winograd) {
  expect_matches_reference(
      24,
      [](Sketch& s) {
        const auto [height, width] = s.pick<std::pair<int64_t, int64_t>>({{3, 3}, {3, 3}, {3, 3}, {1, 3}, {3, 1}});
        const int64_t least = height == width ? s.pick<int64_t>({11, 20}) : 24;
        const Shape image{s.between(1, 2), least + s.between(0, 3), least + s.between(0, 5), s.pick<int64_t>({64, 77})};
        Conv step;
        step.window = {{.size = height}, {.size = width}};
        step.activation = s.activation();
        if (s.chance(0.7)) {
          step.window.y.pad_same(image[1]);
          step.window.x.pad_same(image[2]);
        }
        const Fill fill = s.pick({Fill::kRandom, Fill::kExtremes});
        const Shape shape{s.pick<int64_t>({48, 59}), height, width, image[3]};
        Operand* x = s.variable(s.type(kUint8), image, fill);
        Operand* weights = s.fixed(s.weight_type(s.pick({kInt8, kUint8}), shape, 0), shape, fill);
        const TensorType type = s.type(kUint8, fill == Fill::kExtremes ? 100 : 25);
        Operand* y = conv(s, step, x, weights, s.fixed(kInt32, {shape[0]}), type);
        return s.chance(0.7) ? y : binary(s, Opcode::kMax, y, s.variable(type, y->shape));
      },
      {.kernels = "winograd_u8"});
}

TEST(LinearBytes, WinogradOnDotProducts) {
  const auto has_both = [](const cpu::Tier* tier) {
    return tier->byte_winograd != nullptr && tier->bytes.packed_rows == 4;
  };
  if (std::ranges::none_of(cpu::runnable_tiers(), has_both)) GTEST_SKIP() << "no tier here has both";
  expect_matches_reference(4,
                           [](Sketch& s) {
                             const Shape image{1, s.between(27, 28), s.between(31, 32), s.pick<int64_t>({128, 157})};
                             Conv step;
                             step.window = {{.size = 3, .before = 1, .after = 1}, {.size = 3, .before = 1, .after = 1}};
                             step.activation = s.activation();
                             const Shape shape{s.pick<int64_t>({107, 128}), 3, 3, image[3]};
                             Operand* x = s.variable(s.type(kUint8), image);
                             Operand* weights = s.fixed(s.weight_type(s.pick({kInt8, kUint8}), shape, 0), shape);
                             return conv(s, step, x, weights, s.fixed(kInt32, {shape[0]}), s.type(kUint8, 35));
                           },
                           {.kernels = "winograd_u8", .outruns_dot_products = true});
}

// The largest tiles leave 26 bits for a sum, which these fill, or would pass.
TEST(LinearBytes, WinogradKeepsTheLargestSums) {
  for (const int64_t depth : {114, 115, 131}) {
    for (const int8_t weight : {int8_t{127}, int8_t{-128}}) {
      expect_matches_reference(
          1,
          [=](Sketch& s) {
            Operand* x = s.constant({kUint8, 1, 0}, {1, 22, 22, depth});
            Operand* weights = s.constant({kInt8, 1, 0}, {32, 3, 3, depth});
            Operand* bias = s.constant(kInt32, {32});
            std::fill_n(x->as<uint8_t>(), x->elements(), 255);
            for (int64_t i = 0; i < x->elements(); i += depth * s.between(9, 30)) --x->as<uint8_t>()[i];
            std::fill_n(weights->as<int8_t>(), weights->elements(), weight);
            std::fill_n(bias->as<int32_t>(), 32, static_cast<int32_t>(9 * depth * 255 * -weight));
            Conv step;
            step.window = {{.size = 3}, {.size = 3}};
            return conv(s, step, s.variable_like(*x), weights, bias, {kUint8, 1, weight > 0 ? 255 : 0});
          },
          {.steps = 0, .kernels = "winograd_u8"});
    }
  }
}

// With scales of 1 and an output that can't saturate, every error in an integer sum would show.
TEST(LinearBytes, SumsAreExact) {
  expect_matches_reference(16,
                           [](Sketch& s) {
                             const int64_t half = s.between(1, 150);
                             Operand* x = s.fixed({kUint8, 1, 0}, {9, 2 * half}, Fill::kExtremes);
                             Operand* weights = s.fixed({kInt8, 1, 0}, {21, 2 * half}, Fill::kExtremes);
                             Operand* bias = s.constant(kInt32, {21});
                             // All rows are alike but for a few small steps, and the bias takes away what they share.
                             for (int64_t i = 2 * half; i < x->elements(); ++i)
                               x->as<uint8_t>()[i] = x->as<uint8_t>()[i % (2 * half)];
                             for (int64_t row = 1; row < 9; ++row)
                               x->as<uint8_t>()[row * 2 * half + s.between(0, 2 * half - 1)] ^= 1;
                             for (int64_t i = 0; i < weights->elements(); ++i) {
                               bias->as<int32_t>()[i / (2 * half)] -=
                                   weights->as<int8_t>()[i] * x->as<uint8_t>()[i % (2 * half)];
                             }
                             MatMul step;
                             step.transposed_weights = true;
                             return matmul(s, step, s.variable_like(*x), weights, bias, {kUint8, 1, 128});
                           },
                           {.steps = 0, .kernels = "gemm_u8"});
}

}  // namespace
}  // namespace rp::testing
