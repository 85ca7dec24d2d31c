#include "gpu/schedule.h"

#include "gpu/harness.h"
#include "primitives/elementwise.h"

namespace rp::testing {
namespace {

TEST(Schedule, BranchesTakeTurns) {
  Program program;
  Sketch s(program, 0);
  Operand* x = s.variable(DataType::kFloat32, {2, 3});
  Operand* left = unary(s, Opcode::kNeg, x);
  Operand* further_left = unary(s, Opcode::kExp, s.view(left, left->type, {6}, 0));
  Operand* right = unary(s, Opcode::kAbs, x);
  Operand* further_right = unary(s, Opcode::kSqrt, s.view(right, right->type, {6}, 0));
  Operand* sum = binary(s, Opcode::kAdd, further_left, further_right);
  gpu::interleave_branches(program);
  std::vector<Operand*> order;
  for (const Instruction& step : program.instructions) order.push_back(step.outputs[0]);
  EXPECT_EQ(order, (std::vector{left, right, further_left, further_right, sum}));
}

}  // namespace
}  // namespace rp::testing
