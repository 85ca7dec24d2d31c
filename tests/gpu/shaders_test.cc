// Every shader against the reference kernels on each API, on shapes with a remainder along every axis.
//
// Software drivers compile slowly, so there are few seeds; REDPOLL_SEED_FACTOR multiplies them.
#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>

#include "cpu/block_product.h"
#include "gpu/harness.h"
#include "primitives/conv.h"
#include "primitives/copy.h"
#include "primitives/elementwise.h"
#include "primitives/fft.h"
#include "primitives/gather.h"
#include "primitives/matmul.h"
#include "primitives/moving_copy.h"
#include "primitives/pool.h"
#include "primitives/reduce.h"
#include "primitives/resize.h"
#include "primitives/scalar_math.h"
#include "primitives/scan.h"
#include "primitives/scatter.h"
#include "primitives/softmax.h"
#include "primitives/sort.h"

namespace rp::testing {
namespace {

using enum DataType;

class Shaders : public OnEachApi {
 protected:
  // Seeds take turns among the settings, and among the tilings of a phone and of a large GPU.
  static Status run(const Build& build, uint32_t seed, bool half, Slot& result, bool tuned = false) {
    gpu::OpenDevice device;
    RP_TRY(gpu::open_device(GetParam(), {}, device));
    device.info.kind = seed % 2 == 0 ? gpu::DeviceKind::kDiscrete : gpu::DeviceKind::kIntegrated;
    if (seed % 2 != 0) {  // The least that the standards promise.
      device.info.max_threads = 128;
      device.info.max_shared_bytes = 16384;
      device.info.rounds_halves = false;
    }
    const auto accelerator =
        gpu::make_accelerator(std::move(device), {half, tuned || seed % 3 == 2, seed % 4 != 1, {}, {}, seed * 7});
    return run_on(*accelerator, build, seed, result);
  }

  static void check(int seeds, const Build& build, const Expectation& expectation = {}, bool half = false,
                    bool tuned = false) {
    const char* factor = std::getenv("REDPOLL_SEED_FACTOR");
    const auto count = static_cast<uint32_t>(seeds * (factor != nullptr ? std::atoi(factor) : 1));
    for (uint32_t i = 0; i < count && !HasFailure(); ++i) {
      // The APIs share the shaders' logic, so each may as well try other cases.
      const uint32_t seed = static_cast<uint32_t>(GetParam()) * count + i;
      SCOPED_TRACE(format("seed {}", seed));
      Slot result;
      const Status status = run(build, seed, half, result, tuned);
      ASSERT_TRUE(status.ok()) << status.message();
      expect_result_of_reference(result, seed, build, expectation);
    }
  }
};

Operand* image(Sketch& s, DataType data, int64_t channels) {
  const TensorType type = s.type(data);
  return s.variable(type, {s.between(1, 2), s.between(3, 13), s.between(3, 17), channels});
}

Operand* any_image(Sketch& s, DataType data) { return image(s, data, s.pick<int64_t>({1, 5, 16, 37})); }

Operand* indices(Sketch& s, const Shape& shape, int64_t least, int64_t most) {
  Operand* values = s.constant(kInt64, shape);
  for (int64_t& value : values->span<int64_t>()) value = s.between(least, most);
  return s.variable_like(*convert(s, values, s.pick({kInt32, kInt64})));
}

struct Layer {
  Operand* weights;
  Operand* bias;
  TensorType output;
};

Layer layer_for(Sketch& s, const Operand& x, const Shape& shape, int channel_axis, double chance_of_variable = 0.3) {
  const DataType data = x.type.data;
  const DataType stored = data == kFloat32 ? s.pick({kFloat32, kFloat32, kFloat16, kInt8})
                          : data == kUint8 ? kUint8
                                           : kInt8;
  Operand* weights = s.fixed(s.weight_type(stored, shape, s.chance(0.7) ? channel_axis : -1), shape);
  Operand* bias = s.fixed(data == kFloat32 ? kFloat32 : data == kInt16 ? kInt64 : kInt32, {shape[channel_axis]});
  if (s.chance(chance_of_variable)) weights = s.variable_like(*weights);
  const int64_t terms = shape.elements() / shape[channel_axis];
  return {weights, s.chance(0.8) ? bias : nullptr, s.type(data, std::sqrt(static_cast<float>(terms)))};
}

DataType activations(Sketch& s) { return s.pick({kFloat32, kFloat32, kInt8, kUint8, kInt16}); }

Operand* random_conv(Sketch& s, DataType data, bool depthwise) {
  const int64_t groups = depthwise ? s.pick<int64_t>({1, 8, 19}) : s.pick<int64_t>({1, 1, 3});
  const int64_t depth = depthwise ? 1 : s.pick<int64_t>({3, 8, 33, 64});
  const int64_t channels = groups * (depthwise ? s.pick<int64_t>({1, 1, 3}) : s.pick<int64_t>({1, 5, 24, 47}));
  Operand* x = image(s, data, groups * depth);
  const Shape shape{depthwise ? 1 : channels, s.between(1, 3), s.between(1, 4), depthwise ? channels : depth};
  Conv step;
  step.depthwise = depthwise;
  step.window = {s.window_axis(shape[1], x->shape[1]), s.window_axis(shape[2], x->shape[2])};
  step.activation = s.activation();
  const Layer layer = layer_for(s, *x, shape, depthwise ? 3 : 0);
  return conv(s, step, x, layer.weights, layer.bias, layer.output);
}

TEST_P(Shaders, Convolution) {
  check(3, [](Sketch& s) { return random_conv(s, activations(s), false); });
}

TEST_P(Shaders, Depthwise) {
  check(2, [](Sketch& s) { return random_conv(s, activations(s), true); });
}

TEST_P(Shaders, TransposedConvolution) {
  check(1, [](Sketch& s) {
    const Shape shape{s.pick<int64_t>({1, 6, 20}), s.between(1, 4), s.between(1, 3), s.pick<int64_t>({2, 9, 16})};
    ConvTranspose step;
    step.window = {{shape[1], s.between(1, 3), s.between(1, 2)}, {shape[2], s.between(1, 2)}};
    step.window.y.pad_same(11);
    const TensorType type = s.type(activations(s));
    Operand* x = s.variable(type, {2, step.window.y.output_size(11), step.window.x.output_size(7), shape[3]});
    const Layer layer = layer_for(s, *x, shape, 0);
    return conv_transpose(s, step, x, layer.weights, layer.bias, layer.output, 11, 7);
  });
}

TEST_P(Shaders, MatMul) {
  check(3, [](Sketch& s) {
    MatMul step;
    step.transposed_weights = s.chance(0.5);
    const Shape sizes{s.pick<int64_t>({1, 2, 7, 37}), s.pick<int64_t>({1, 6, 16, 67, 600}),
                      s.pick<int64_t>({1, 13, 32, 130})};
    Shape shape = s.pick<Shape>({{}, {2}, {1, 3}});
    shape.append(sizes.slice(0, 2));
    Operand* x = s.variable(s.type(activations(s)), shape);
    shape = s.pick<Shape>({{}, {2, 1}});
    shape.append(step.transposed_weights ? Shape{sizes[2], sizes[1]} : sizes.slice(1, 3));
    const Layer layer = layer_for(s, *x, shape, shape.rank() - (step.transposed_weights ? 2 : 1));
    return matmul(s, step, x, layer.weights, layer.bias, layer.output);
  });
}

TEST_P(Shaders, BlockMatMul) { check(2, random_block_product); }

// Several threads pack them, into more than one buffer.
TEST_P(Shaders, LargeWeights) {
  check(1, [](Sketch& s) {
    constexpr int64_t kSide = 1500;
    Operand* x = s.variable(kFloat32, {1, kSide});
    for (int i = 0; i < 3; ++i) x = matmul(s, {}, x, s.fixed(kFloat32, {kSide, kSide}), nullptr, kFloat32);
    return x;
  });
}

Operand* residual_block(Sketch& s, DataType data) {
  Operand* y = random_conv(s, data, s.chance(0.3));
  y = binary(s, Opcode::kMul, y, s.fixed(s.type(data), {y->shape[3]}));
  return unary(s, Opcode::kHardSwish, binary(s, Opcode::kAdd, y, s.variable(y->type, y->shape)));
}

TEST_P(Shaders, Epilogues) {
  check(2, [](Sketch& s) { return residual_block(s, s.pick({kFloat32, kInt8})); }, {.outliers = 0.01});
}

TEST_P(Shaders, Halves) {
  const auto build = [](Sketch& s) {
    Operand* y = residual_block(s, kFloat32);
    for (int i = 0; i < 2; ++i) y = concatenate(s, std::vector{y, s.variable(kFloat32, y->shape.with(3, 65))}, 3);
    return unary(s, Opcode::kNeg, y);
  };
  check(1, build, {.tolerance = 4e-3}, true);
}

// A convolution, perhaps a depthwise one, and perhaps a squeeze and excitation with the convolution after it.
Operand* bottleneck(Sketch& s) {
  const bool has_formula[] = {s.chance(0.5), s.chance(0.5)};
  const auto layer = [&](Operand* x, int64_t channels, int64_t size, bool depthwise) {
    Conv step;
    step.depthwise = depthwise;
    step.activation = s.activation();
    step.window = {{size, size > 1 ? s.between(1, 2) : 1}, {size, size > 1 ? s.between(1, 2) : 1}};
    step.window.y.pad_same(x->shape[1]);
    step.window.x.pad_same(x->shape[2]);
    Operand* weights =
        s.fixed(kFloat32, depthwise ? Shape{1, size, size, channels} : Shape{channels, size, size, x->shape[3]});
    // Otherwise sums grow to hundreds, and a clamp leaves results that are small beside their rounding.
    for (float& weight : weights->span<float>())
      weight /= std::sqrt(static_cast<float>(weights->elements()) / static_cast<float>(channels));
    x = conv(s, step, x, weights, s.chance(0.8) ? s.fixed(kFloat32, {channels}) : nullptr, kFloat32);
    return has_formula[depthwise] ? unary(s, Opcode::kHardSwish, x) : x;
  };
  const int64_t channels = s.pick<int64_t>({4, 68, 72});
  Operand* x = s.variable(
      kFloat32, {s.pick<int64_t>({1, 1, 2}), s.between(5, 30), s.between(5, 30), s.pick<int64_t>({3, 16, 40, 64})});
  x = layer(unary(s, Opcode::kNeg, x), channels, s.pick<int64_t>({1, 1, 3}), false);
  if (s.chance(0.8)) x = layer(x, channels, s.pick<int64_t>({3, 5}), true);
  if (s.chance(0.3)) return x;
  return layer(binary(s, Opcode::kMul, x, reduce(s, Reduce::Mode::kMean, x, 6, kFloat32)), 10, 1, false);
}

TEST_P(Shaders, ScaledInputThatTheEpilogueNeedsToo) {
  check(1, [](Sketch& s) {
    Operand* x = binary(s, Opcode::kMul, s.variable(kFloat32, {1, 5, 4, 8}), s.variable(kFloat32, {8}));
    return binary(s, Opcode::kAdd, conv(s, {}, x, s.fixed(kFloat32, {8, 1, 1, 8}), nullptr, kFloat32), x);
  });
}

TEST_P(Shaders, Tails) { check(3, bottleneck, {}, false, true); }

TEST_P(Shaders, TailsOfHalves) { check(1, bottleneck, {.tolerance = 4e-3}, true, true); }

// A convolution, perhaps a depthwise one, and a squeeze and excitation with convolutions or dense layers.
Operand* excited_block(Sketch& s) {
  const int64_t channels = s.pick<int64_t>({12, 68, 132});
  const auto weights = [&](const Shape& shape, int64_t terms) {
    Operand* values = s.fixed(kFloat32, shape);
    for (float& value : values->span<float>()) value /= std::sqrt(static_cast<float>(terms));
    return values;
  };
  const auto dense = [&](Operand* x, int64_t columns, Opcode formula) {
    const int64_t terms = x->elements();
    Operand* bias = s.chance(0.8) ? s.fixed(kFloat32, {columns}) : nullptr;
    Conv convolution;
    MatMul product;
    convolution.activation = product.activation = s.activation();
    x = s.view(x, kFloat32, {1, 1, 1, terms}, 0);
    x = s.chance(0.5) ? conv(s, convolution, x, weights({columns, 1, 1, terms}, terms), bias, kFloat32)
                      : matmul(s, product, x, weights({terms, columns}, terms), bias, kFloat32);
    return s.chance(0.7) ? unary(s, formula, x) : x;
  };
  const int64_t depth = s.pick<int64_t>({16, 64, 80});  // The deeper two suit the matrix units.
  Operand* x = unary(s, Opcode::kNeg, s.variable(kFloat32, {1, s.between(5, 19), s.between(5, 19), depth}));
  x = conv(s, {}, x, weights({channels, 1, 1, depth}, depth), s.fixed(kFloat32, {channels}), kFloat32);
  if (s.chance(0.8)) {
    Conv step;
    step.depthwise = true;
    step.window = {{3, s.between(1, 2)}, {3}};
    x = conv(s, step, x, weights({1, 3, 3, channels}, 9), nullptr, kFloat32);
  }
  Operand* means = reduce(s, Reduce::Mode::kMean, x, 6, kFloat32);
  Operand* hidden = dense(means, s.pick<int64_t>({1, 6, 28, 67}), Opcode::kHardSwish);
  return binary(s, Opcode::kMul, x, dense(hidden, channels, Opcode::kLogistic));
}

TEST_P(Shaders, Excitations) { check(2, excited_block, {}, false, true); }

TEST_P(Shaders, ExcitationsOfHalves) { check(1, excited_block, {.tolerance = 4e-3}, true, true); }

// A negation, the tail, the excitation and the multiplication.
TEST_P(Shaders, AnExcitationTakesOneDispatch) {
  gpu::OpenDevice device;
  ASSERT_TRUE(gpu::open_device(GetParam(), {}, device).ok());
  device.info.kind = gpu::DeviceKind::kDiscrete;
  const auto accelerator = gpu::make_accelerator(std::move(device), {.bake_sizes = true, .fixed_rank = 0});
  Slot result;
  const auto seed = static_cast<uint32_t>(GetParam()) + 100;
  ASSERT_TRUE(run_on(*accelerator, excited_block, seed, result).ok());
  expect_result_of_reference(result, seed, excited_block, {});
  EXPECT_EQ(accelerator->counters().dispatches, 4);
}

// A depthwise convolution, a pointwise one, and a sum.
Operand* separable_block(Sketch& s) {
  const int64_t depth = s.pick<int64_t>({4, 28, 72}), channels = s.pick<int64_t>({3, 24, 70}),
                size = s.pick<int64_t>({3, 5});
  Operand* x = unary(s, Opcode::kNeg, image(s, kFloat32, depth));
  Conv step;
  step.depthwise = true;
  step.activation = s.activation();
  step.window = {{size, s.between(1, 2)}, {3, s.between(1, 2)}};
  step.window.y.pad_same(x->shape[1]);
  step.window.x.pad_same(x->shape[2]);
  Operand* weights = s.fixed(s.pick({kFloat32, kFloat16}), {1, size, 3, depth});
  x = conv(s, step, x, weights, s.chance(0.8) ? s.fixed(kFloat32, {depth}) : nullptr, kFloat32);
  x = conv(s, {}, x, s.fixed(kFloat32, {channels, 1, 1, depth}), s.fixed(kFloat32, {channels}), kFloat32);
  return binary(s, Opcode::kAdd, x, s.variable(kFloat32, x->shape));
}

TEST_P(Shaders, Heads) { check(1, separable_block, {}, false, true); }

TEST_P(Shaders, QuantizedTails) {
  const auto build = [](Sketch& s) {
    const DataType data = s.pick({kInt8, kUint8});
    const int64_t channels = s.pick<int64_t>({4, 36});
    Operand* x = image(s, data, s.pick<int64_t>({3, 16}));
    for (const Shape& shape : {Shape{channels, 1, 1, x->shape[3]}, Shape{1, 3, 3, channels}}) {
      Conv step;
      step.depthwise = shape[0] == 1;
      step.activation = s.activation();
      step.window = {{shape[1], step.depthwise ? s.between(1, 2) : 1}, {shape[2]}};
      step.window.y.pad_same(x->shape[1]);
      step.window.x.pad_same(x->shape[2]);
      const Layer layer = layer_for(s, *x, shape, step.depthwise ? 3 : 0, 0);
      x = conv(s, step, x, layer.weights, layer.bias, layer.output);
    }
    return x;
  };
  check(1, build, {.steps = 0, .outliers = 0.01}, false, true);
}

// Where the device has them; elsewhere this is one more test of halves.
TEST_P(Shaders, MatrixUnits) {
  const auto build = [](Sketch& s) {
    const int64_t size = s.pick<int64_t>({1, 3}), depth = s.pick<int64_t>({64, 80, 256}),
                  channels = s.pick<int64_t>({10, 32, 88});
    Operand* x = s.variable(kFloat32, {s.between(1, 2), s.between(4, 15), s.between(4, 15), depth});
    x = unary(s, Opcode::kNeg, x);
    // A pool keeps the negation apart from the factors. The longest of those are halves.
    if (s.chance(0.5))
      x = binary(s, Opcode::kMul, pool(s, {}, x, kFloat32),
                 unary(s, Opcode::kAbs, s.variable(kFloat32, {1, 1, 1, depth})));
    Conv step;
    step.window = {s.window_axis(size, x->shape[1]), s.window_axis(size, x->shape[2])};
    Operand* y = conv(s, step, x, s.fixed(s.pick({kFloat32, kFloat16}), {channels, size, size, depth}),
                      s.fixed(kFloat32, {channels}), kFloat32);
    return binary(s, Opcode::kAdd, y, s.variable(kFloat32, y->shape));
  };
  check(1, build, {.tolerance = 4e-3}, true, true);
}

TEST_P(Shaders, HalvesRoundToNearestEven) {
  const auto build = [](Sketch& s) {
    constexpr float kStep = 0x1p-10F;
    constexpr float kValues[] = {
        1 + kStep / 2, 1 + 1.5F * kStep, -1 - 0.75F * kStep, 1 + kStep / 4, 65519, 65520, -1e9F, 0};
    Operand* x = s.constant(kFloat32, {std::ssize(kValues)});
    std::ranges::copy(kValues, x->as<float>());
    return elementwise(s, Expression::identity(), {s.variable_like(*x)}, kFloat16);
  };
  check(2, build, {.tolerance = 0});
}

// Each opcode fills one row of the result.
Operand* each_opcode(Sketch& s, int first, Operand* x, Operand* y, bool (*defined)(Opcode)) {
  constexpr size_t kInOneProgram = 3;
  std::vector<Operand*> rows;
  for (int code = first; code < kOpcodeCount && rows.size() < kInOneProgram; ++code) {
    const auto op = static_cast<Opcode>(code);
    if (defined(op) && arity(op) < 3) rows.push_back(arity(op) == 1 ? unary(s, op, x) : binary(s, op, x, y, x->type));
  }
  return concatenate(s, rows, 0);
}

int any_opcode(Sketch& s) {
  return static_cast<int>(s.between(static_cast<int>(Opcode::kAbs), static_cast<int>(Opcode::kLessEqual)));
}

TEST_P(Shaders, FloatFormulas) {
  check(2, [](Sketch& s) {
    const int64_t length = s.pick<int64_t>({7, 64});
    Operand* x = s.variable(kFloat32, {3, 5, length});
    return each_opcode(s, any_opcode(s), x, s.variable(kFloat32, s.pick<Shape>({{length}, {3, 1, 1}})),
                       &defined_on_reals);
  });
}

TEST_P(Shaders, IntegerFormulas) {
  check(2, [](Sketch& s) {
    const DataType data = s.pick({kInt8, kInt32, kInt64, kInt64});
    Operand* x = s.fixed(data, {4, 9});
    if (data == kInt64) x = binary(s, Opcode::kPow, x, s.scalar(kInt64, 3));
    return each_opcode(s, any_opcode(s), s.variable_like(*x), s.variable(data, {9}, Fill::kPositive),
                       &defined_on_integers);
  });
}

TEST_P(Shaders, Conversions) {
  check(2, [](Sketch& s) {
    const auto type = [&] {
      return s.chance(0.4) ? s.pick({kBool, kInt32, kInt64, kUint8})
                           : s.type(s.pick({kFloat32, kFloat16, kInt8, kInt16}));
    };
    Operand* x = s.variable(type(), {3, s.between(1, 40)});
    return elementwise(s, Expression::identity(), {x}, type());
  });
}

TEST_P(Shaders, Pool) {
  check(2, [](Sketch& s) {
    Operand* x = any_image(s, activations(s));
    Pool step;
    step.mode = s.pick({Pool::Mode::kMax, Pool::Mode::kAverage});
    step.window = {s.window_axis(2, x->shape[1]), s.window_axis(s.between(1, 4), x->shape[2])};
    return pool(s, step, x, x->type);
  });
}

TEST_P(Shaders, Resize) {
  check(2, [](Sketch& s) {
    Resize step;
    step.mode = s.pick({Resize::Mode::kNearest, Resize::Mode::kBilinear});
    step.half_pixel_centers = s.chance(0.5);
    return resize(s, step, any_image(s, activations(s)), 19, 6);
  });
}

TEST_P(Shaders, Reduce) {
  using enum Reduce::Mode;
  check(2, [](Sketch& s) {
    Operand* x = s.chance(0.7) ? any_image(s, activations(s)) : s.variable(s.pick({kInt32, kInt64}), {2, 1, 3000, 3});
    const Reduce::Mode mode = s.pick({kSum, kMean, kMax, kMin, kArgMax, kArgMin});
    return reduce(s, mode, x, 1U << s.between(1, 3), mode >= kArgMax ? kInt64 : x->type);
  });
}

TEST_P(Shaders, LongReductions) {
  using enum Reduce::Mode;
  check(1, [](Sketch& s) {
    const TensorType type = s.type(s.pick({kFloat32, kInt8}));
    Operand* x = s.variable(type, {2, s.pick<int64_t>({2048, 9999}), s.pick<int64_t>({1, 5})}, Fill::kPositive);
    return reduce(s, s.pick({kMean, kMean, kMax, kMin}), x, 2, type);
  });
}

TEST_P(Shaders, Softmax) {
  check(2, [](Sketch& s) {
    Softmax step;
    step.beta = s.pick<float>({1, -2, 15});
    step.logarithm = s.chance(0.3);
    const TensorType type = s.type(activations(s));
    Operand* x = s.variable(type, {s.between(1, 40), s.pick<int64_t>({1, 3, 45, 1001})});
    return softmax(s, step, x, s.type(type.data, step.logarithm ? 16 : 1));
  });
}

Operand* any_tensor(Sketch& s) {
  const DataType data = s.pick({kFloat32, kUint8, kInt16, kInt64});
  return s.variable(data, {s.between(2, 5), s.between(2, 9), s.between(2, 17)});
}

TEST_P(Shaders, Copies) {
  check(1,
        [](Sketch& s) {
          Operand* x = slice(s, transpose(s, any_tensor(s), {2, 0, 1}), 2, 1, 2, -1);
          return spread(s, pad(s, x, {1, 0, 2}, {0, 1, 1}), {1, 2, 1}, {0, 1, 0}, {1, 0, 0});
        },
        {.tolerance = 0});
}

TEST_P(Shaders, MovingCopies) {
  check(1,
        [](Sketch& s) {
          Operand* x = any_tensor(s);
          MovingCopy step;
          step.axes = {{0, x->shape[1], x->shape[2]}};
          step.outside = MovingCopy::Outside::kClamp;
          const Layout block = Layout::of(x->shape).slice(1, 0, 1);
          Operand* taken = moving_copy(s, step, x, block, indices(s, {1}, -2, 12));
          return moving_copy(s, step, x, block, indices(s, {1}, -2, 12), taken);
        },
        {.tolerance = 0});
}

TEST_P(Shaders, Gather) {
  check(1,
        [](Sketch& s) {
          Operand* x = any_tensor(s);
          return gather_along(s, x, 1, indices(s, {x->shape[0], 7}, 0, x->shape[1] - 1), 1);
        },
        {.tolerance = 0});
}

TEST_P(Shaders, ScatterTakesRepeatedIndicesInOrder) {
  using enum Scatter::Combine;
  check(2, [](Sketch& s) {
    Operand* x = any_tensor(s);
    Scatter step;
    step.combine = s.pick({kReplace, kAdd, kMax});
    step.outside = Scatter::Outside::kSkip;
    Operand* places = indices(s, {40, 2}, -1, 4);
    return scatter(s, step, x, 2, places, s.variable(x->type, {40, x->shape[2]}));
  });
}

TEST_P(Shaders, EmptyResults) {
  check(1, [](Sketch& s) {
    return pad(s, transpose(s, s.variable(kFloat32, {3, 0, 2}), {2, 1, 0}), {1, 0, 0}, {0, 0, 0});
  });
}

TEST_P(Shaders, Scan) {
  check(1, [](Sketch& s) {
    Scan step;
    step.exclusive = s.chance(0.5);
    step.reverse = s.chance(0.5);
    return scan(s, step, any_tensor(s), 1);
  });
}

TEST_P(Shaders, Sort) {
  check(1, [](Sketch& s) {
    Operand* x = s.variable(s.pick({kFloat32, kUint8, kInt64}), {3, s.pick<int64_t>({20, 333, 1100, 33000})});
    return largest_positions(s, x, s.pick<int64_t>({1, 17, x->shape[1]}), kInt32);
  });
}

TEST_P(Shaders, Fourier) {
  check(1, [](Sketch& s) {
    Operand* spectrum =
        fft(s, fft(s, s.variable(kFloat32, {2, s.pick<int64_t>({8, 64}), s.pick<int64_t>({512, 2048})}), 2), 1);
    return s.view(spectrum, kFloat32, {2 * spectrum->elements()}, 0);
  });
}

TEST_P(Shaders, MoreGroupsThanOneAxisHolds) {
  const auto build = [](Sketch& s) {
    Operand* rows = s.variable(kInt32, {2900, 1});
    return reduce(s, Reduce::Mode::kSum, binary(s, Opcode::kXor, rows, s.variable(kInt32, {2901})), 2, kInt32);
  };
  Slot result;
  ASSERT_TRUE(run(build, 0, false, result).ok());
  expect_result_of_reference(result, 0, build, {});
}

INSTANTIATE_TEST_SUITE_P(Apis, Shaders, ::testing::ValuesIn(gpu::kApis), api_of_test);

}  // namespace
}  // namespace rp::testing
