// A resize or an average treats all channels alike, and a 1x1 Conv all pixels, so either may come first.
#include <algorithm>

#include "passes/dataflow.h"
#include "passes/program_passes.h"
#include "primitives/conv.h"
#include "primitives/elementwise.h"
#include "primitives/pool.h"
#include "primitives/resize.h"

namespace rp {
namespace {

bool is_plain_float(const Instruction& step) {
  return step.inputs[0]->type == DataType::kFloat32 && step.outputs[0]->type == DataType::kFloat32 &&
         step.inputs[0]->elements() != 0;
}

bool is_pointwise(const Instruction& step) {
  const Conv* conv = step.as<Conv>();
  const auto stays = [](const WindowAxis& axis) {
    return axis.size == 1 && axis.stride == 1 && axis.before == 0 && axis.after == 0;
  };
  return conv != nullptr && !conv->depthwise && conv->dynamic == DynamicQuantization::kNone && stays(conv->window.y) &&
         stays(conv->window.x) && is_plain_float(step);
}

// Each output's shares must add up to 1, or the bias would change.
bool is_spatial(const Instruction& step) {
  const Pool* pool = step.as<Pool>();
  const auto touches_image = [](const WindowAxis& axis) {
    return axis.dilation == 1 && std::max(axis.before, axis.after) < axis.size;
  };
  const bool averages = pool != nullptr && pool->mode == Pool::Mode::kAverage && touches_image(pool->window.y) &&
                        touches_image(pool->window.x);
  return (averages || step.as<Resize>() != nullptr) && is_plain_float(step);
}

Clamp activation_of(const Instruction& step) {
  return step.as<Conv>() != nullptr   ? step.as<Conv>()->activation
         : step.as<Pool>() != nullptr ? step.as<Pool>()->activation
                                      : Clamp{};
}

template <class P>
void set_activation(Instruction& step, Clamp activation) {
  if (step.as<P>() == nullptr) return;
  auto changed = std::make_shared<P>(*step.as<P>());
  changed->activation = activation;
  step.primitive = std::move(changed);
}

bool gains_by_swapping(const Instruction& first, const Instruction& second) {
  constexpr double kSpatialCost = 16;  // Of an element of the larger image, in multiply-adds.
  const bool conv_first = first.as<Conv>() != nullptr;
  const Shape& in = first.inputs[0]->shape;
  const Shape& out = second.outputs[0]->shape;
  const auto cost = [&](bool convolves_first) {
    const auto pixels = [](const Shape& shape) { return static_cast<double>(shape.product(0, 3)); };
    const auto depth = static_cast<double>(in[3]), columns = static_cast<double>(out[3]);
    return pixels(convolves_first ? in : out) * depth * columns +
           kSpatialCost * std::max(pixels(in), pixels(out)) * (convolves_first ? columns : depth);
  };
  return cost(!conv_first) < 0.9 * cost(conv_first);
}

}  // namespace

Status move_pointwise_convolutions(Program& program) {
  // The first of each pair is taken out, and comes back after the second.
  std::vector<Instruction> earlier(program.instructions.size());
  Dataflow flow(program);
  for (size_t i = 0; i < earlier.size(); ++i) {
    const Instruction& second = program.instructions[i];
    if (!is_pointwise(second) && !is_spatial(second)) continue;
    Instruction* first = flow.private_producer(second.inputs[0], second);
    if (first == nullptr || !(second.as<Conv>() != nullptr ? is_spatial(*first) : is_pointwise(*first)) ||
        first->outputs[0]->shape != second.inputs[0]->shape || activation_of(*first).limits_anything() ||
        earlier[static_cast<size_t>(first - program.instructions.data())].primitive ||
        !gains_by_swapping(*first, second)) {
      continue;
    }
    earlier[i] = *first;
    first->outputs.clear();
  }
  size_t index = 0;
  return rewrite_instructions(program, [&](Builder& /*b*/, Instruction& second) {
    Instruction& first = earlier[index++];
    if (!first.primitive) return second.outputs.empty();
    Operand* output = second.outputs[0];
    const Clamp activation = activation_of(second);
    const Shape& in = first.inputs[0]->shape;
    const Shape between = second.as<Conv>() != nullptr ? in.with(3, output->shape[3]) : output->shape.with(3, in[3]);
    second.inputs[0] = first.inputs[0];
    first.inputs[0] = second.outputs[0] = program.add_operand(DataType::kFloat32, between);
    set_activation<Conv>(second, {});
    set_activation<Pool>(second, {});
    set_activation<Conv>(first, activation);
    set_activation<Pool>(first, activation);
    const bool clamps_apart = first.as<Resize>() != nullptr && activation.limits_anything();
    first.outputs[0] = clamps_apart ? program.add_operand(DataType::kFloat32, output->shape) : output;
    program.instructions.push_back(second);
    program.instructions.push_back(first);
    if (clamps_apart) {
      auto formula = std::make_shared<Elementwise>();
      formula->expression.clamp(formula->expression.input(0), activation);
      program.instructions.push_back({std::move(formula), first.outputs, {output}, second.source});
    }
    return true;
  });
}

}  // namespace rp
