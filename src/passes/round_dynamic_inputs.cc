#include "passes/dataflow.h"
#include "passes/program_passes.h"
#include "primitives/conv.h"
#include "primitives/elementwise.h"
#include "primitives/matmul.h"
#include "primitives/reduce.h"

namespace rp {
namespace {

using enum Opcode;

// DynamicRange as a formula, for each row of `x`.
Operand* round_rows(Builder& b, DynamicQuantization mode, Operand* x) {
  constexpr float kLeastScale = 1e-30F;
  Expression e;
  const int value = e.input(0);
  const int reach_down = e.apply(kNeg, e.clamp(e.input(1), {.max = 0}));
  const int reach_up = e.clamp(e.input(2), {.min = 0});
  const bool symmetric = mode == DynamicQuantization::kSymmetric;
  const int span = e.apply(symmetric ? kMax : kAdd, reach_down, reach_up);
  const int scale = e.clamp(e.apply(kDiv, span, e.constant(symmetric ? 127 : 255)), {.min = kLeastScale});
  int steps = e.apply(kRound, e.apply(kDiv, value, scale));
  if (!symmetric) {
    const int steps_down = e.apply(kRound, e.apply(kDiv, reach_down, scale));
    steps = e.apply(kSub, e.clamp(e.apply(kAdd, steps, steps_down), {0, 255}), steps_down);
  }
  e.apply(kMul, steps, scale);
  Operand* least = reduce(b, Reduce::Mode::kMin, x, 1U << 1, x->type);
  return elementwise(b, std::move(e), {x, least, reduce(b, Reduce::Mode::kMax, x, 1U << 1, x->type)}, x->type);
}

template <class P>
void round_input(Builder& b, Instruction& instruction) {
  const P* layer = instruction.as<P>();
  if (layer == nullptr || layer->dynamic == DynamicQuantization::kNone) return;
  Operand*& x = instruction.inputs[0];
  if (x->elements() == 0) return;
  const int64_t rows = P::kKind == PrimitiveKind::kMatMul ? x->elements() / x->shape.last() : x->shape[0];
  x = b.reshape(round_rows(b, layer->dynamic, b.reshape(x, {rows, x->elements() / rows})), x->shape);
  auto plain = std::make_shared<P>(*layer);
  plain->dynamic = DynamicQuantization::kNone;
  instruction.primitive = std::move(plain);
}

}  // namespace

Status round_dynamic_inputs(Program& program) {
  return rewrite_instructions(program, [](Builder& b, Instruction& instruction) {
    round_input<Conv>(b, instruction);
    round_input<ConvTranspose>(b, instruction);
    round_input<MatMul>(b, instruction);
    return false;
  });
}

}  // namespace rp
