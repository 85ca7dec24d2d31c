#include "passes/dataflow.h"
#include "passes/program_passes.h"
#include "primitives/conv.h"
#include "primitives/copy.h"
#include "primitives/pool.h"
#include "primitives/reduce.h"

namespace rp {
namespace {

void make_depthwise(Builder& b, const Conv& conv, Instruction& instruction) {
  Operand*& weights = instruction.inputs[1];
  TensorType type = weights->type;
  if (type.channels) {
    auto channels = std::make_shared<ChannelQuantization>(*type.channels);
    channels->axis = 3;
    type.channels = std::move(channels);
  }
  weights = b.reinterpret(transpose(b, weights, {3, 1, 2, 0}), type);
  auto depthwise = std::make_shared<Conv>(conv);
  depthwise->depthwise = true;
  instruction.primitive = std::move(depthwise);
}

void repeat_channels(Builder& b, Instruction& instruction) {
  Operand*& x = instruction.inputs[0];
  const int64_t channels = instruction.outputs[0]->shape[3];
  const Shape repeated{x->shape.product(0, 3), x->shape[3], channels / x->shape[3]};
  x = b.reshape(broadcast_to(b, b.reshape(x, repeated.with(2, 1)), repeated), x->shape.with(3, channels));
}

void normalize_conv(Builder& b, Instruction& instruction) {
  const int64_t channels = instruction.inputs[0]->shape[3];
  if (channels == 1) return;  // One input channel makes an ordinary convolution of either form.
  const Conv& conv = *instruction.as<Conv>();
  if (!conv.depthwise && instruction.inputs[1]->shape[3] == 1) {
    make_depthwise(b, conv, instruction);
  }
  if (instruction.as<Conv>()->depthwise && instruction.outputs[0]->shape[3] != channels)
    repeat_channels(b, instruction);
}

void normalize_pool(const Pool& pool, Instruction& instruction) {
  const Shape& in = instruction.inputs[0]->shape;
  if (instruction.outputs[0]->shape.product(1, 3) != 1 || pool.activation.limits_anything() || in.elements() == 0 ||
      pool.window.y.taps_inside(0, in[1]).size() != in[1] || pool.window.x.taps_inside(0, in[2]).size() != in[2]) {
    return;
  }
  constexpr int64_t kFewCells = 256;  // A reduction rounds ties to even, which shows only in a mean of so few.
  if (instruction.inputs[0]->type.quantized() && in[1] * in[2] <= kFewCells) return;
  auto reduce = std::make_shared<Reduce>();
  reduce->mode = pool.mode == Pool::Mode::kMax ? Reduce::Mode::kMax : Reduce::Mode::kMean;
  reduce->outer = in[0];
  reduce->length = in[1] * in[2];
  reduce->inner = in[3];
  instruction.primitive = std::move(reduce);
}

}  // namespace

Status normalize_windows(Program& program) {
  return rewrite_instructions(program, [](Builder& b, Instruction& instruction) {
    if (instruction.as<Conv>() != nullptr) normalize_conv(b, instruction);
    if (const Pool* pool = instruction.as<Pool>()) normalize_pool(*pool, instruction);
    return false;
  });
}

}  // namespace rp
