#include <algorithm>

#include "passes/dataflow.h"
#include "passes/program_passes.h"
#include "passes/repeat_channels.h"
#include "primitives/elementwise.h"
#include "primitives/epilogue.h"

namespace rp {
namespace {

bool can_take_epilogue(const Instruction& instruction) {
  const PrimitiveKind kind = instruction.primitive->kind();
  return (kind == PrimitiveKind::kConv || kind == PrimitiveKind::kMatMul) && !instruction.epilogue;
}

bool fills_last_axes(const Shape& part, const Shape& whole) {
  const Shape aligned = part.extended(whole.rank());
  int axis = whole.rank();
  while (axis > 0 && aligned[axis - 1] == whole[axis - 1]) --axis;
  return aligned.product(0, axis) == 1;
}

// Whether each of the formula's inputs is as large as the result, or has one element a channel, or one in all. A
// constant may also be shorter, where a result's channels are those of several pixels.
bool inputs_line_up(const Instruction& formula, const Shape& result) {
  const auto lines_up = [&](const Operand* input) {
    const int64_t count = input->elements();
    if (count == result.elements() || count == 1) return true;
    return fills_last_axes(input->shape, formula.outputs[0]->shape) &&
           (count == result.last() || (input->constant() && result.last() % count == 0));
  };
  return formula.outputs[0]->elements() == result.elements() && std::ranges::all_of(formula.inputs, lines_up);
}

// The fused step takes the formula's place, where all of its inputs are ready.
void fuse(Builder& b, Dataflow& flow, Instruction& head, Instruction& formula, size_t link) {
  Instruction fused = head;
  fused.epilogue = std::make_shared<Epilogue>(
      Epilogue{head.outputs[0]->type, formula.as<Elementwise>()->expression.with_input_first(link)});
  for (size_t i = 0; i < formula.inputs.size(); ++i) {
    Operand* input = formula.inputs[i];
    const int64_t times = input->elements() == 1 ? 1 : head.outputs[0]->shape.last() / input->elements();
    if (i != link) fused.inputs.push_back(times > 1 ? repeat_elements(b, input, times) : input);
  }
  fused.outputs[0] = b.reshape(formula.outputs[0], head.outputs[0]->shape);
  flow.remove(head);
  flow.drop(formula);
  formula = std::move(fused);
  flow.add(formula);
}

}  // namespace

Status fuse_epilogues(Program& program, InstructionTest has_kernel) {
  Builder b(program);
  b.set_fold_limit(SIZE_MAX);
  Dataflow flow(program);
  for (Instruction& formula : program.instructions) {
    if (formula.as<Elementwise>() == nullptr || formula.as<Elementwise>()->domain != Domain::kFloat32 ||
        !has_kernel(formula))
      continue;
    Instruction* latest = nullptr;
    size_t link = 0;
    for (size_t i = 0; i < formula.inputs.size(); ++i) {
      const auto shares_root = [&](const Operand* input) { return input->root() == formula.inputs[i]->root(); };
      Instruction* head = flow.private_producer(formula.inputs[i], formula);
      if (head != nullptr && (latest == nullptr || head > latest) && can_take_epilogue(*head) && has_kernel(*head) &&
          inputs_line_up(formula, head->outputs[0]->shape) &&
          std::count_if(formula.inputs.begin(), formula.inputs.end(), shares_root) == 1) {
        latest = head;
        link = i;
      }
    }
    if (latest != nullptr) fuse(b, flow, *latest, formula, link);
  }
  flow.erase_removed();
  return b.take_status();
}

}  // namespace rp
