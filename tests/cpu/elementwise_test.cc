#include "primitives/elementwise.h"

#include <gtest/gtest.h>

#include <cmath>

#include "cpu/harness.h"
#include "cpu/tiers.h"
#include "primitives/scalar_math.h"

namespace rp::testing {
namespace {

using enum DataType;

Shape random_shape(Sketch& s) {
  return {s.between(1, 3), s.between(1, 40), s.pick<int64_t>({1, 3, 16, 35, 64, 131, 1100})};
}

// With some axes set to 1.
Shape broadcast_from(Sketch& s, Shape shape) {
  for (int axis = 0; axis < shape.rank(); ++axis) shape[axis] = s.chance(0.35) ? 1 : shape[axis];
  return shape;
}

std::vector<Opcode> real_opcodes(int operands) {
  std::vector<Opcode> found;
  for (int code = static_cast<int>(Opcode::kAbs); code < kOpcodeCount; ++code) {
    if (arity(static_cast<Opcode>(code)) == operands && defined_on_reals(static_cast<Opcode>(code)))
      found.push_back(static_cast<Opcode>(code));
  }
  return found;
}

TEST(Elementwise, UnaryFloats) {
  for (const Opcode op : real_opcodes(1)) {
    SCOPED_TRACE(static_cast<int>(op));
    expect_matches_reference(4,
                             [op](Sketch& s) {
                               Operand* x = s.fixed(kFloat32, {s.between(1, 700)},
                                                    op == Opcode::kRsqrt ? Fill::kPositive : Fill::kRandom);
                               const auto reach = s.pick<float>({0.2F, 1, 8});
                               for (int64_t i = 0; i < x->elements(); ++i) x->as<float>()[i] *= reach;
                               return unary(s, op, s.variable_like(*x));
                             },
                             {.tolerance = 2e-6});
  }
}

// One value at a time, so that each is judged by its own magnitude.
TEST(Elementwise, UnaryFloatsAtTheEdges) {
  for (const Opcode op : real_opcodes(1)) {
    for (const float value : {0.0F, 1e-20F, 0.5F, 2.5F, 20.0F, 88.0F, 200.0F, 3e9F, 1e30F, INFINITY, NAN}) {
      for (const float x : {value, -value}) {
        SCOPED_TRACE(format("opcode {} of {}", static_cast<int>(op), x));
        expect_matches_reference(1, [&](Sketch& s) { return unary(s, op, s.variable_like(*s.scalar(kFloat32, x))); },
                                 {.tolerance = 2e-6});
      }
    }
  }
}

TEST(Elementwise, BinaryFloatsBroadcast) {
  for (const Opcode op : real_opcodes(2)) {
    SCOPED_TRACE(static_cast<int>(op));
    expect_matches_reference(8, [op](Sketch& s) {
      const Shape shape = random_shape(s);
      Operand* x = s.variable(kFloat32, broadcast_from(s, shape), op == Opcode::kPow ? Fill::kPositive : Fill::kRandom);
      Operand* y = s.variable(kFloat32, broadcast_from(s, shape));
      return binary(s, op, x, y, {}, s.activation());
    });
  }
}

TEST(Elementwise, AnglesInEveryDirection) {
  expect_matches_reference(8,
                           [](Sketch& s) {
                             const auto side = [&] {
                               Operand* values = s.fixed(kFloat32, {301});
                               for (float& value : values->span<float>())
                                 value *= s.chance(0.7) ? 1 : s.pick<float>({0, 1e-35F, 1e-6F, 3e38F, INFINITY, NAN});
                               return s.variable_like(*values);
                             };
                             Operand* y = side();
                             return binary(s, Opcode::kAtan2, y, side());
                           },
                           {.tolerance = 2e-7});
}

TEST(Elementwise, SinesOfLargeAngles) {
  expect_matches_reference(12,
                           [](Sketch& s) {
                             Operand* x = s.fixed(kFloat32, {s.between(1, 700)});
                             const auto reach = s.pick<float>({100, 29000, 1e5F});
                             for (int64_t i = 0; i < x->elements(); ++i) x->as<float>()[i] *= reach;
                             return unary(s, s.pick({Opcode::kSin, Opcode::kCos}), s.variable_like(*x));
                           },
                           {.tolerance = 5e-7});
}

TEST(Elementwise, PowersOneAtATime) {
  for (const float base : {0.0F, -0.0F, 1.0F, -1.0F, 0.3F, -2.5F, 77.0F, 1e-9F, 3e8F, INFINITY, -INFINITY, NAN}) {
    for (const float exponent : {0.0F, 1.0F, -1.0F, 2.0F, 3.0F, 4.0F, 5.0F, 0.5F, -0.75F, 2.2F, INFINITY}) {
      SCOPED_TRACE(format("{} to the power {}", base, exponent));
      expect_matches_reference(
          1, [&](Sketch& s) { return binary(s, Opcode::kPow, s.variable_like(*s.scalar(kFloat32, base)), exponent); },
          {.tolerance = 3e-6});
    }
  }
}

TEST(Elementwise, IntegersAreExact) {
  using enum Opcode;
  expect_matches_reference(
      150,
      [](Sketch& s) {
        const DataType type = s.pick({kInt32, kInt32, kInt64, kInt64, kInt16, kInt8, kUint8});
        const Shape shape = random_shape(s);
        const auto variable = [&](DataType of) {
          return s.variable(of, broadcast_from(s, shape), s.pick({Fill::kRandom, Fill::kExtremes}));
        };
        Operand* x = variable(type);
        Operand* y = variable(type);
        switch (s.between(0, 7)) {
          case 0: return select(s, variable(kBool), x, y);
          case 1: return unary(s, s.pick({kAbs, kNeg}), x);
          case 2: return elementwise(s, Expression::identity(), {x}, s.pick({kInt32, kInt64, kInt16, kUint8, kBool}));
          case 3: return unary(s, kNot, binary(s, s.pick({kAnd, kOr}), binary(s, kLess, x, y), variable(kBool)));
          case 4: return binary(s, s.pick({kEqual, kNotEqual, kLess, kLessEqual}), x, y);
          case 5: return binary(s, s.pick({kAdd, kSub, kMul}), x, y, {}, s.activation());
          default: return binary(s, s.pick({kAdd, kSub, kMul, kMin, kMax, kAnd, kOr, kXor}), x, y);
        }
      },
      {.tolerance = 0, .steps = 0});
}

TEST(Elementwise, CastsToIntegersTruncateAndSaturate) {
  expect_matches_reference(16,
                           [](Sketch& s) {
                             Operand* x = s.fixed(kFloat32, {s.between(1, 300)});
                             for (int64_t i = 0; i < x->elements(); ++i)
                               x->as<float>()[i] *= s.pick<float>({3, 300, 1e5F, 5e9F, INFINITY, NAN});
                             return convert(s, s.variable_like(*x), s.pick({kInt32, kInt16, kInt8, kUint8}));
                           },
                           {.tolerance = 0, .steps = 0});
}

TEST(Elementwise, Select) {
  expect_matches_reference(10, [](Sketch& s) {
    const Shape shape = random_shape(s);
    Operand* condition = s.variable(kBool, broadcast_from(s, shape));
    Operand* then = s.variable(kFloat32, broadcast_from(s, shape));
    return select(s, condition, then, s.variable(kFloat32, broadcast_from(s, shape)));
  });
}

TEST(Elementwise, QuantizedArithmetic) {
  expect_matches_reference(60, [](Sketch& s) {
    const DataType data = s.pick({kInt8, kUint8, kUint8, kInt16});
    const Shape shape = random_shape(s);
    const Opcode op = s.pick({Opcode::kAdd, Opcode::kSub, Opcode::kMul, Opcode::kMax, Opcode::kSquaredDifference});
    Operand* x = s.variable(s.type(data), broadcast_from(s, shape));
    const DataType other = data != kInt16 && s.chance(0.3) ? s.pick({kInt8, kUint8}) : data;
    Operand* y = s.variable(s.type(other, s.pick<float>({0.01F, 1, 3})), broadcast_from(s, shape));
    const TensorType output = s.type(data, s.pick<float>({0.1F, 2}));
    return binary(s, op, x, y, output, s.activation());
  });
}

TEST(Elementwise, FunctionsOfOneByteAreTables) {
  expect_matches_reference(
      24,
      [](Sketch& s) {
        const TensorType input = s.type(s.pick({kInt8, kUint8}), 4);
        Operand* x = s.variable(input, random_shape(s));
        const Opcode op = s.pick({Opcode::kLogistic, Opcode::kHardSwish, Opcode::kTanh, Opcode::kNeg});
        return unary(s, op, x, s.type(s.pick({kInt8, kUint8})));
      },
      {.kernels = "elementwise"});
}

// Where the processor has VBMI, the back end never picks the plain kernel.
TEST(Elementwise, EveryTableKernelFindsEveryEntry) {
  uint8_t table[256];
  uint8_t bytes[301];
  for (size_t i = 0; i < std::size(table); ++i) table[i] = static_cast<uint8_t>(i * 167 + i * i / 7);
  for (size_t i = 0; i < std::size(bytes); ++i) bytes[i] = static_cast<uint8_t>(i * 37);
  for (const cpu::Tier* tier : cpu::runnable_tiers()) {
    uint8_t found[std::size(bytes)] = {};
    tier->map.look_up({.inputs = {{reinterpret_cast<const std::byte*>(bytes)}},
                       .output = reinterpret_cast<std::byte*>(found),
                       .rows = 1,
                       .length = std::size(bytes),
                       .table = table});
    for (size_t i = 0; i < std::size(bytes); ++i) ASSERT_EQ(found[i], table[bytes[i]]) << tier->name << " at " << i;
  }
}

TEST(Elementwise, Conversions) {
  expect_matches_reference(60,
                           [](Sketch& s) {
                             const TensorType from = s.type(s.pick({kFloat32, kFloat16, kInt8, kUint8, kInt16}), 3);
                             const TensorType to = s.chance(0.2)
                                                       ? s.pick({kBool, kInt32, kUint8})
                                                       : s.type(s.pick({kFloat32, kInt8, kUint8, kInt16}), 0.8F);
                             return elementwise(s, Expression::identity(), {s.variable(from, random_shape(s))}, to);
                           },
                           {.tolerance = 2e-7});
}

}  // namespace
}  // namespace rp::testing
