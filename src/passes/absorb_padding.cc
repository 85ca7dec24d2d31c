#include "base/elements.h"
#include "passes/dataflow.h"
#include "passes/program_passes.h"
#include "primitives/conv.h"
#include "primitives/copy.h"
#include "primitives/pool.h"

namespace rp {
namespace {

// The copy that makes `padded` by putting zeros around an image, or null.
const Instruction* zero_padding_of(const Dataflow& flow, const Operand& padded) {
  const Instruction* producer = flow.producer(&padded);
  const Copy* copy = producer != nullptr ? producer->as<Copy>() : nullptr;
  if (copy == nullptr || !copy->leading_padding || producer->outputs[0]->shape != padded.shape) return nullptr;
  const Operand& image = *producer->inputs[0];
  const Operand& fill = *producer->inputs[1];
  const bool fits = image.shape[0] == padded.shape[0] && image.shape[3] == padded.shape[3] && image.elements() != 0 &&
                    image.type.data == padded.type.data && fill.constant() &&
                    real_at({padded.type, {}, fill.data}, 0) == 0;
  return fits ? producer : nullptr;
}

// A maximum ignores its padding, which is the same as padding with zeros if each window also holds a real cell, and no
// cell is negative.
bool ignores_zeros(const Dataflow& flow, const Pool& pool, const Operand& image, const TensorType& type) {
  const Instruction* producer = flow.producer(&image);
  const Conv* conv = producer != nullptr ? producer->as<Conv>() : nullptr;
  const auto touches_image = [](const WindowAxis& axis) {
    return axis.dilation == 1 && std::max(axis.before, axis.after) < axis.size;
  };
  return pool.mode == Pool::Mode::kMax && conv != nullptr && conv->activation.min >= 0 &&
         producer->outputs[0]->type == type && touches_image(pool.window.y) && touches_image(pool.window.x);
}

template <class P>
void absorb(Program& program, const Dataflow& flow, Instruction& instruction) {
  const Instruction* padding = instruction.as<P>() != nullptr ? zero_padding_of(flow, *instruction.inputs[0]) : nullptr;
  if (padding == nullptr) return;
  const Operand& padded = *instruction.inputs[0];
  Operand* image = padding->inputs[0];
  auto wider = std::make_shared<P>(*instruction.as<P>());
  for (const int axis : {1, 2}) {
    WindowAxis& window = axis == 1 ? wider->window.y : wider->window.x;
    const int64_t before = (*padding->as<Copy>()->leading_padding)[axis];
    window.before += before;
    window.after += padded.shape[axis] - image->shape[axis] - before;
  }
  if constexpr (std::is_same_v<P, Pool>) {
    if (!ignores_zeros(flow, *wider, *image, padded.type)) return;
  }
  instruction.primitive = std::move(wider);
  instruction.inputs[0] = program.add_view(image, padded.type, image->shape);
}

}  // namespace

void absorb_padding(Program& program) {
  const Dataflow flow(program);
  for (Instruction& instruction : program.instructions) {
    absorb<Conv>(program, flow, instruction);
    absorb<Pool>(program, flow, instruction);
  }
  remove_dead_instructions(program);
}

}  // namespace rp
