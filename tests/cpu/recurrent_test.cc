#include "primitives/recurrent.h"

#include <gtest/gtest.h>

#include "cpu/harness.h"
#include "primitives/copy.h"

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

}  // namespace
}  // namespace rp::testing
