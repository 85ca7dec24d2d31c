#include "base/elements.h"
#include "passes/dataflow.h"
#include "passes/program_passes.h"
#include "primitives/conv.h"
#include "primitives/copy.h"

namespace rp {

void absorb_padding(Program& program) {
  const Dataflow flow(program);
  for (Instruction& instruction : program.instructions) {
    const Conv* conv = instruction.as<Conv>();
    Operand* padded = conv != nullptr ? instruction.inputs[0] : nullptr;
    const Instruction* producer = conv != nullptr ? flow.producer(padded) : nullptr;
    const Copy* copy = producer != nullptr ? producer->as<Copy>() : nullptr;
    if (copy == nullptr || !copy->leading_padding || producer->outputs[0]->shape != padded->shape) continue;
    Operand* image = producer->inputs[0];
    const Operand& fill = *producer->inputs[1];
    if (image->shape[0] != padded->shape[0] || image->shape[3] != padded->shape[3] || image->elements() == 0 ||
        image->type.data != padded->type.data || !fill.constant() || real_at({padded->type, {}, fill.data}, 0) != 0) {
      continue;
    }
    auto wider = std::make_shared<Conv>(*conv);
    for (const int axis : {1, 2}) {
      WindowAxis& window = axis == 1 ? wider->window.y : wider->window.x;
      window.before += (*copy->leading_padding)[axis];
      window.after += padded->shape[axis] - image->shape[axis] - (*copy->leading_padding)[axis];
    }
    instruction.primitive = std::move(wider);
    instruction.inputs[0] = program.add_view(image, padded->type, image->shape);
  }
  remove_dead_instructions(program);
}

}  // namespace rp
