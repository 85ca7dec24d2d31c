#include "primitives/recurrent.h"

#include <gtest/gtest.h>

#include "cpu/harness.h"
#include "cpu/tiers.h"
#include "primitives/copy.h"
#include "primitives/integer_lstm.h"

namespace rp::testing {
namespace {

using enum DataType;
using Kind = RecurrentCell::Kind;

// Small enough that the recurrence doesn't magnify rounding.
Operand* matrix(Sketch& s, const Shape& shape) {
  if (s.chance(0.3)) return s.fixed({kInt8, 0.001F, 0}, shape);
  Operand* weights = s.fixed(kFloat32, shape);
  for (int64_t i = 0; i < weights->elements(); ++i) weights->as<float>()[i] /= 8;
  return weights;
}

TEST(Recurrent, EveryKindOfCell) {
  expect_matches_reference(
      40,
      [](Sketch& s) {
        RecurrentCell cell;
        cell.kind = s.pick({Kind::kSimple, Kind::kLstm, Kind::kLstm, Kind::kCoupledLstm});
        cell.activation = s.pick<Activation>({{.op = Opcode::kTanh}, {.op = Opcode::kClamp, .range = {0, 6}}});
        cell.cell_clip = s.pick<Clamp>({{}, {-0.5F, 0.5F}});
        cell.time_major = s.chance(0.5);
        cell.reverse = s.chance(0.5);
        const int64_t batch = s.between(1, 3);
        const int64_t time = s.between(1, 6);
        const int64_t cells = s.between(5, 37);
        const bool lstm = cell.kind != Kind::kSimple;
        const int64_t outputs = lstm && s.chance(0.3) ? cells + 1 : cells;
        std::vector<Operand*> in(Recurrent::kInputCount);
        in[Recurrent::kGates] = s.variable(
            kFloat32, {cell.time_major ? time : batch, cell.time_major ? batch : time, cell.gates() * cells});
        in[Recurrent::kWeights] = matrix(s, {cell.gates() * cells, outputs});
        in[Recurrent::kOutput] = s.variable(kFloat32, {batch, outputs});
        if (lstm) in[Recurrent::kCell] = s.variable(kFloat32, {batch, cells});
        if (lstm && s.chance(0.4)) in[Recurrent::kPeepholes] = s.fixed(kFloat32, {cell.gates() - 1, cells});
        if (lstm && s.chance(0.4)) {
          in[Recurrent::kNormScale] = s.fixed(kFloat32, {cell.gates(), cells});
          in[Recurrent::kNormBias] = s.fixed(kFloat32, {cell.gates(), cells});
        }
        if (outputs != cells) {
          in[Recurrent::kProjection] = matrix(s, {outputs, cells});
          in[Recurrent::kProjectionBias] = s.fixed(kFloat32, {outputs});
        }
        std::vector<Operand*> results = recur(s, cell, in);
        for (Operand*& result : results) result = s.reshape(result, {result->elements()});
        return concatenate(s, results, 0);
      },
      {.kernels = "recurrent copy"});
}

TEST(IntegerLstm, HasTheBitsOfTheReference) {
  expect_matches_reference(
      24,
      [](Sketch& s) {
        IntegerLstm layer;
        layer.coupled = s.chance(0.3);
        layer.time_major = s.chance(0.5);
        layer.cell_clip = s.pick({0.0F, 0.7F});
        layer.hidden = s.type(kInt8);
        const int64_t batch = s.between(1, 3);
        const int64_t time = s.pick<int64_t>({1, 5, 27});
        const int64_t features = s.pick<int64_t>({1, 7, 32, 600});
        const int64_t cells = s.between(1, 37);
        const int64_t gates = cells * (layer.coupled ? 3 : 4);
        const auto weights = [&](int64_t depth) {
          return s.fixed(s.weight_type(kInt8, {gates, depth}, 0), {gates, depth});
        };
        const Shape sequence{layer.time_major ? time : batch, layer.time_major ? batch : time, features};
        const TensorType cell{kInt16, 0x1p-9F / static_cast<float>(1 << s.between(0, 6)), 0};
        const std::vector<Operand*> results = integer_lstm(
            s, layer,
            {s.variable(s.type(kInt8), sequence), weights(features), weights(cells), s.fixed(kInt32, {gates}),
             s.variable(layer.hidden, {batch, cells}), s.variable(cell, {batch, cells})});
        return results[static_cast<size_t>(s.pick({0, 0, 2}))];
      },
      {.steps = 0});
}

TEST(IntegerLstm, ActivationsAgreeOnEveryInput) {
  std::vector<int16_t> x;
  for (int value = INT16_MIN; value <= INT16_MAX; ++value) x.push_back(static_cast<int16_t>(value));
  std::vector<int16_t> wanted(x.size());
  std::vector<int16_t> got(x.size());
  for (int whole_bits = 0; whole_bits <= 6; ++whole_bits) {
    for (const bool tanh : {false, true}) {
      for (size_t i = 0; i < x.size(); ++i)
        wanted[i] = static_cast<int16_t>((tanh ? fixed_tanh : fixed_logistic)(x[i], whole_bits));
      for (const cpu::Tier* tier : cpu::runnable_tiers()) {
        (tanh ? tier->map.fixed_tanh : tier->map.fixed_logistic)({.inputs = {{reinterpret_cast<std::byte*>(x.data())}},
                                                                  .output = reinterpret_cast<std::byte*>(got.data()),
                                                                  .rows = 1,
                                                                  .length = x.size(),
                                                                  .p = {static_cast<float>(whole_bits)}});
        EXPECT_TRUE(got == wanted) << tier->name << (tanh ? ": tanh" : ": logistic") << " with " << whole_bits;
      }
    }
  }
}

}  // namespace
}  // namespace rp::testing
