#include "primitives/linear.h"

#include <algorithm>
#include <cmath>

#include "base/elements.h"
#include "base/watch.h"

namespace rp {
namespace {

// An interruption leaves the rest unread, and then ends the kernel too.
void read_centered(const Tensor& tensor, double* values) {
  const int64_t count = tensor.elements();
  constexpr int64_t kPiece = 1 << 16;
  const int axis = tensor.type.channels ? tensor.type.channels->axis : -1;
  const int64_t run = tensor.shape.product(axis + 1, tensor.rank());
  for (int64_t start = 0; start < count && check_interrupt().ok(); start += kPiece) {
    const int64_t end = std::min(start + kPiece, count);
    read_elements(tensor, start, 1, end - start, values + start);
    for (int64_t i = start; i < end && tensor.type.quantized(); ++i) {
      values[i] -= tensor.type.zero_point_at(axis < 0 ? 0 : i / run % tensor.shape[axis]);
    }
  }
}

}  // namespace

double quantize_centered(DynamicQuantization mode, double* values, int64_t count) {
  float min = 0;
  float max = 0;
  for (int64_t i = 0; i < count; ++i) {
    min = std::min(min, static_cast<float>(values[i]));
    max = std::max(max, static_cast<float>(values[i]));
  }
  const DynamicRange range(mode, min, max);
  const float inverse = 1 / range.scale;
  const Clamp steps{static_cast<float>(-128 - range.zero_point), static_cast<float>(127 - range.zero_point)};
  for (int64_t i = 0; i < count; ++i) values[i] = steps.apply(std::nearbyint(static_cast<float>(values[i]) * inverse));
  return range.scale;
}

DynamicRange::DynamicRange(DynamicQuantization mode, float min, float max) {
  constexpr float kLeastScale = 1e-30F;  // Keeps the inverse finite.
  min = std::min(min, 0.0F);
  max = std::max(max, 0.0F);
  if (mode == DynamicQuantization::kSymmetric) {
    scale = std::max(std::max(-min, max) / 127, kLeastScale);
    return;
  }
  scale = std::max(max / 255 - min / 255, kLeastScale);
  if (std::isfinite(scale))
    zero_point = static_cast<int32_t>(std::clamp(std::round(-128 - min / scale), -128.0F, 127.0F));
}

Status check_linear_operands(const Operand& x, const Operand& weights, const Operand* bias, const TensorType& output,
                             int channel_axis, int64_t channels) {
  const DataType bias_type = bias != nullptr ? bias->type.data : x.type.data;
  const bool floats = is_float(x.type.data) && is_float(bias_type) && is_float(output.data) &&
                      (is_float(weights.type.data) || (is_integer(weights.type.data) && weights.type.quantized()));
  const bool integers = is_integer(x.type.data) && is_integer(weights.type.data) && is_integer(bias_type) &&
                        is_real(output.data) && x.type.quantized() == weights.type.quantized();
  if ((!floats && !integers) || x.type.channels || output.channels) {
    return unsupported("it can't take {} input, {} weights and {} bias to {}; convert the model with other options",
                       x.type.data, weights.type.data, bias_type, output.data);
  }
  if (const ChannelQuantization* scales = weights.type.channels.get()) {
    if (scales->block_size != 0 || scales->axis != channel_axis ||
        static_cast<int64_t>(scales->scales.size()) != channels) {
      return invalid_model("its weights have {} scales along axis {}, not {} along axis {}; export the model again",
                           scales->scales.size(), scales->axis, channels, channel_axis);
    }
  }
  return bias != nullptr ? check_bias(*bias, channels) : Status();
}

Status check_bias(const Operand& bias, int64_t channels) {
  if (bias.elements() == channels) return {};
  return invalid_model("its bias has shape {} for {} output channels; export the model again", bias.shape, channels);
}

size_t WideOperands::scratch_bytes(const Instruction& instruction) {
  const Operand& x = *instruction.inputs[0];
  const int64_t most_groups = std::max(x.shape[0], x.shape.product(0, x.rank() - 1));
  return byte_size(DataType::kFloat64, x.elements() + instruction.inputs[1]->elements() + most_groups);
}

WideOperands::WideOperands(const Instruction& instruction, DynamicQuantization mode, int64_t groups, void* scratch)
    : instruction_(instruction),
      x_(static_cast<double*>(scratch)),
      weights_(x_ + instruction.inputs[0]->elements()),
      group_scales_(weights_ + instruction.inputs[1]->elements()) {
  const Operand& x = *instruction.inputs[0];
  read_centered(x, x_);
  read_centered(*instruction.inputs[1], weights_);
  const int64_t size = x.elements() / std::max<int64_t>(groups, 1);
  Pacer pacer;
  for (int64_t group = 0; group < groups && pacer.step(size).ok(); ++group) {
    group_scales_[group] =
        mode == DynamicQuantization::kNone ? x.type.scale_at(0) : quantize_centered(mode, x_ + group * size, size);
  }
}

void WideOperands::finish(int64_t index, double sum, int64_t group, int64_t channel, Clamp activation) const {
  const double scale = group_scales_[group] * instruction_.inputs[1]->type.scale_at(channel);
  double real = sum * scale;
  if (const Operand* bias = instruction_.inputs[2]) {
    double stored = 0;
    read_elements(*bias, channel, 1, 1, &stored);
    real += is_float(bias->type.data) ? stored : stored * scale;
  }
  set_real(*instruction_.outputs[0], index, activation.apply(real));
}

double dot(const double* a, const double* b, int64_t count, int64_t b_stride) {
  double sum = 0;
  for (int64_t i = 0; i < count; ++i) sum += a[i] * b[i * b_stride];
  return sum;
}

}  // namespace rp
