// That the rewrites happen where they should, and change no result.
#include <gtest/gtest.h>

#include "cpu/harness.h"
#include "primitives/conv.h"
#include "primitives/copy.h"
#include "primitives/elementwise.h"
#include "primitives/pool.h"
#include "primitives/softmax.h"

namespace rp::testing {
namespace {

using enum DataType;
using enum Opcode;

Operand* image(Sketch& s, DataType data, int64_t channels) {
  const Shape shape{s.between(1, 2), s.between(3, 12), s.between(3, 19), channels};
  return s.variable(s.type(data), shape);
}

// Keeps the size if `same`. 0 channels means depthwise.
Operand* layer(Sketch& s, Operand* x, int64_t size, int64_t channels, bool same = true) {
  Conv step;
  step.depthwise = channels == 0;
  step.window = {{.size = size}, {.size = size}};
  if (same) {
    step.window.y.pad_same(x->shape[1]);
    step.window.x.pad_same(x->shape[2]);
  }
  const Shape shape{step.depthwise ? 1 : channels, size, size, x->shape[3]};
  const bool floats = x->type.data == kFloat32;
  Operand* weights = s.fixed(s.weight_type(x->type.data, shape, step.depthwise ? 3 : 0), shape);
  Operand* bias = s.fixed(floats ? kFloat32 : kInt32, {step.depthwise ? x->shape[3] : channels});
  return conv(s, step, x, weights, bias, s.type(x->type.data, 4));
}

Operand* swish(Sketch& s, Operand* x) {
  Operand* gate = unary(s, kLogistic, x, s.type(x->type.data));
  return binary(s, kMul, x, gate, s.type(x->type.data, 4));
}

// A flipped rounding in the first layer moves a later result by a step or so more.
Expectation through_bytes(const char* kernels) { return {.steps = 1, .outliers = 0.002, .kernels = kernels}; }

TEST(Fusion, ResidualAndActivationJoinAFloatConvolution) {
  expect_matches_reference(12,
                           [](Sketch& s) {
                             Operand* x = image(s, kFloat32, s.pick<int64_t>({5, 300}));
                             Operand* y = layer(s, x, 1, s.between(16, 70));
                             return clamp(s, binary(s, kAdd, s.variable(kFloat32, y->shape), y), s.activation());
                           },
                           {.kernels = "gemm_f32"});
}

TEST(Fusion, SlopesAndAddendsJoinAFloatConvolution) {
  expect_matches_reference(24,
                           [](Sketch& s) {
                             Operand* y = layer(s, image(s, kFloat32, s.pick<int64_t>({5, 300})), 1, s.between(16, 70));
                             const Shape channels{y->shape[3]};
                             if (s.chance(0.7))
                               y = binary(s, kAdd, y, s.variable(kFloat32, s.pick({y->shape, channels, Shape{}})));
                             Operand* slopes = s.chance(0.8) ? s.fixed(kFloat32, s.pick({channels, Shape{}}))
                                                             : s.variable(kFloat32, channels);
                             return clamp(s, binary(s, kPrelu, y, slopes), s.activation());
                           },
                           {.kernels = "gemm_f32"});
}

TEST(Fusion, ABiasForEachHeadJoinsItsLayer) {
  expect_matches_reference(8,
                           [](Sketch& s) {
                             const Shape heads{s.between(2, 5), s.between(8, 17)};
                             Operand* y = layer(s, image(s, kFloat32, 7), 1, heads.elements());
                             y = s.reshape(y, {y->shape.product(0, 3), heads[0], heads[1]});
                             return binary(s, kAdd, y, s.fixed(kFloat32, heads));
                           },
                           {.kernels = "gemm_f32"});
}

TEST(Fusion, ALongerFormulaJoinsADepthwiseConvolution) {
  expect_matches_reference(12,
                           [](Sketch& s) {
                             Operand* y = swish(s, layer(s, image(s, kFloat32, s.between(2, 70)), 3, 0));
                             y = binary(s, kPrelu, y, s.fixed(kFloat32, {y->shape[3]}));
                             y = binary(s, kMul, y, s.variable(kFloat32, {}));
                             return binary(s, kSub, s.variable(kFloat32, y->shape), y);
                           },
                           {.kernels = "depthwise_f32"});
}

TEST(Fusion, QuantizedSwishAndResidualJoinTheirConvolutions) {
  expect_matches_reference(
      8, [](Sketch& s) { return swish(s, layer(s, image(s, kUint8, 11), 3, s.between(17, 70))); },
      through_bytes("gemm_u8"));
  expect_matches_reference(
      8,
      [](Sketch& s) {
        Operand* x = image(s, kUint8, s.between(17, 70));
        Operand* y = layer(s, x, 1, x->shape[3]);
        return binary(s, kAdd, y, x, s.type(kUint8, 5));
      },
      through_bytes("gemm_u8"));
}

TEST(Fusion, SignedActivationsAreConvertedOnlyAtTheEnds) {
  expect_matches_reference(
      6,
      [](Sketch& s) {
        Operand* x = image(s, kFloat32, 8);
        x = convert(s, x, s.type(kInt8));
        return convert(s, layer(s, x, 3, 0), s.type(kInt8, 4));
      },
      through_bytes("elementwise depthwise_u8"));
}

TEST(Fusion, ZeroPaddingIsAbsorbedAndOtherPaddingIsNot) {
  const auto padded = [](float value) {
    return [value](Sketch& s) {
      Operand* x = image(s, kFloat32, 6);
      return layer(s, pad(s, x, {0, 2, 1, 0}, {0, 0, 3, 0}, s.scalar(kFloat32, value)), 3, 20, false);
    };
  };
  expect_matches_reference(4, padded(0), {.kernels = "gemm_f32"});
  expect_matches_reference(4, padded(1), {.kernels = "copy gemm_f32"});
}

TEST(Fusion, AMaximumAbsorbsZeroPaddingOnlyAfterARelu) {
  const auto pooled = [](Clamp activation) {
    return [activation](Sketch& s) {
      Conv step;
      step.activation = activation;
      Operand* x = s.variable(kFloat32, {2, 7, 8, 3});
      Operand* y = conv(s, step, x, s.fixed(kFloat32, {20, 1, 1, 3}), nullptr, kFloat32);
      Pool maximum;
      maximum.window = {{.size = 3, .stride = 2}, {.size = 3, .stride = 2}};
      return pool(s, maximum, pad(s, y, {0, 1, 2, 0}, {0, 1, 1, 0}), kFloat32);
    };
  };
  expect_matches_reference(2, pooled({.min = 0}), {.kernels = "gemm_f32 pool"});
  expect_matches_reference(2, pooled({}), {.kernels = "gemm_f32 copy pool"});
}

TEST(Fusion, AnEpilogueFollowsPixelsThatAreGrouped) {
  expect_matches_reference(6,
                           [](Sketch& s) {
                             Operand* y = layer(s, s.variable(kFloat32, {1, 5, 48, 7}), 5, s.between(1, 2));
                             return binary(s, kAdd, binary(s, kPrelu, y, s.fixed(kFloat32, {y->shape[3]})),
                                           s.variable(kFloat32, y->shape));
                           },
                           {.kernels = "gemm_f32"});
}

TEST(Fusion, AScaleOnLogitsJoinsTheSoftmax) {
  expect_matches_reference(6,
                           [](Sketch& s) {
                             Operand* x = image(s, kFloat32, 21);
                             const Opcode op = s.pick({kMul, kDiv});
                             return softmax(s, {}, binary(s, op, x, s.fixed(kFloat32, {})), kFloat32);
                           },
                           {.kernels = "softmax"});
}

TEST(Fusion, AResultThatOthersReadIsKept) {
  expect_matches_reference(4,
                           [](Sketch& s) {
                             Operand* y = layer(s, image(s, kFloat32, 6), 1, 20);
                             return concatenate(s, std::vector{unary(s, kTanh, y), y}, 1);
                           },
                           {.kernels = "gemm_f32 elementwise copy"});
}

TEST(Fusion, AFormulaThatEnlargesItsInputStaysApart) {
  expect_matches_reference(4,
                           [](Sketch& s) {
                             Operand* y = layer(s, s.variable(kFloat32, {1, 1, 1, 9}), 1, 20);
                             return binary(s, kMul, unary(s, kExp, y), s.variable(kFloat32, {1, 5, 4, 20}));
                           },
                           {.kernels = "gemm_f32 elementwise"});
}

TEST(Fusion, RandomFormulasOverViewsAndBroadcasts) {
  expect_matches_reference(60, [](Sketch& s) {
    const Shape shape{s.between(1, 5), s.between(1, 9), s.between(1, 40)};
    std::vector<Operand*> pool{s.variable(kFloat32, shape), s.variable(kFloat32, shape.with(2, 1)),
                               s.fixed(kFloat32, {shape[2]}), s.fixed(kFloat32, {})};
    for (int step = 0; step < 14; ++step) {
      Operand* a = s.chance(0.7) ? pool.back() : pool[0];
      Operand* b = pool[static_cast<size_t>(s.between(0, static_cast<int64_t>(pool.size()) - 1))];
      Operand* flat = s.reshape(a, {a->elements()});
      pool.push_back(s.chance(0.3)
                         ? s.reshape(unary(s, s.pick({kLogistic, kTanh, kAbs}), flat), a->shape)
                         : binary(s, s.pick({kAdd, kMul, kSub, kMax}), a, b, {}, s.pick<Clamp>({{}, {-1, 1}})));
    }
    return binary(s, kAdd, pool.back(), pool[0]);
  });
}

}  // namespace
}  // namespace rp::testing
