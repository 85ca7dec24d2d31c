#include <cstring>

#include "passes/dataflow.h"
#include "passes/program_passes.h"
#include "passes/repeat_channels.h"
#include "primitives/conv.h"
#include "primitives/copy.h"
#include "primitives/pool.h"
#include "primitives/reduce.h"

namespace rp {
namespace {

TensorType with_channel_axis(TensorType type, int axis) {
  if (!type.channels) return type;
  auto channels = std::make_shared<ChannelQuantization>(*type.channels);
  channels->axis = axis;
  type.channels = std::move(channels);
  return type;
}

void make_depthwise(Builder& b, const Conv& conv, Instruction& instruction) {
  Operand*& weights = instruction.inputs[1];
  weights = b.reinterpret(transpose(b, weights, {3, 1, 2, 0}), with_channel_axis(weights->type, 3));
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

// With so few channels, multiplying by zeros costs less than repeating the input.
bool make_dense(Builder& b, Instruction& instruction) {
  constexpr int64_t kFewChannels = 4;
  const Conv& conv = *instruction.as<Conv>();
  const Operand& weights = *instruction.inputs[1];
  const int64_t channels = instruction.inputs[0]->shape[3];
  const int64_t outputs = weights.shape[3];
  if (channels > kFewChannels || !weights.constant() || !has_one_zero_point(weights.type) ||
      conv.dynamic != DynamicQuantization::kNone) {
    return false;
  }
  Operand* columns =
      b.reinterpret(transpose(b, instruction.inputs[1], {3, 1, 2, 0}), with_channel_axis(weights.type, 0));
  Operand* dense = b.constant(columns->type, columns->shape.with(3, channels));
  if (b.failed() || !columns->constant()) return false;
  const size_t size = element_size(weights.type.data);
  if (size == 1) std::memset(dense->data, weights.type.zero_point_at(0), dense->bytes());
  for (int64_t i = 0; i < columns->elements(); ++i) {
    const int64_t channel = i / conv.window.taps() / (outputs / channels);
    std::memcpy(dense->as<std::byte>() + static_cast<size_t>(i * channels + channel) * size,
                columns->as<std::byte>() + static_cast<size_t>(i) * size, size);
  }
  auto ordinary = std::make_shared<Conv>(conv);
  ordinary->depthwise = false;
  instruction.primitive = std::move(ordinary);
  instruction.inputs[1] = dense;
  return true;
}

void normalize_conv(Builder& b, Instruction& instruction) {
  const int64_t channels = instruction.inputs[0]->shape[3];
  if (channels == 1) return;  // One input channel makes an ordinary convolution of either form.
  const Conv& conv = *instruction.as<Conv>();
  if (!conv.depthwise && instruction.inputs[1]->shape[3] == 1) {
    make_depthwise(b, conv, instruction);
  }
  if (instruction.as<Conv>()->depthwise && instruction.outputs[0]->shape[3] != channels && !make_dense(b, instruction))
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
