#include "cpu/requantization.h"

#include <algorithm>
#include <cmath>

#include "base/elements.h"
#include "cpu/operators.h"
#include "passes/repeat_channels.h"
#include "primitives/conv.h"
#include "primitives/epilogue.h"
#include "primitives/matmul.h"

namespace rp::cpu {
namespace {

// The products that go into one output.
int64_t depth_of(const Instruction& instruction) {
  if (instruction.as<MatMul>() != nullptr) return instruction.inputs[0]->shape.last();
  return instruction.inputs[1]->elements() / instruction.outputs[0]->shape.last();
}

// Whether the weights are bytes with one zero point, and so few that 32-bit sums can't overflow.
bool has_byte_weights(const Instruction& instruction) {
  constexpr int64_t kDeepest = INT32_MAX / (255 * 255);
  const TensorType& type = instruction.inputs[1]->type;
  if (!is_8_bit_integer(type.data) || !type.quantized() || depth_of(instruction) > kDeepest) return false;
  return has_one_zero_point(type);
}

// Whether every biased sum, and every scaled one, fits in 32 bits.
bool sums_fit(const Instruction& instruction) {
  const Operand* bias = instruction.inputs[2];
  if (bias != nullptr && bias->type.data != DataType::kInt32) return false;
  const TensorType& weights = instruction.inputs[1]->type;
  const double largest_scale = weights.channels
                                   ? *std::max_element(weights.channels->scales.begin(), weights.channels->scales.end())
                                   : weights.scale;
  int32_t least_bias = 0;
  int32_t most_bias = 0;
  if (bias != nullptr && bias->constant()) {
    for (const int32_t value : std::span(bias->as<int32_t>(), static_cast<size_t>(bias->elements()))) {
      least_bias = std::min(least_bias, value);
      most_bias = std::max(most_bias, value);
    }
  }
  const double largest_sum = std::max<double>(-static_cast<double>(least_bias), most_bias) +
                             255.0 * 255.0 * static_cast<double>(depth_of(instruction));
  const double scale = largest_scale * instruction.inputs[0]->type.scale / result_type(instruction).scale;
  return largest_sum * std::max(2 * scale, 1.0) <= INT32_MAX;
}

// Depthwise kernels count their way along a line in bytes, padding and spare columns included.
bool has_countable_lines(const Instruction& instruction) {
  if (!is_depthwise(instruction)) return true;
  const WindowAxis& x = instruction.as<Conv>()->window.x;
  const Shape& in = instruction.inputs[0]->shape;
  const int64_t spare = 2 * int64_t{DepthwiseKernels::kSpareColumns} * std::max(x.stride, x.dilation);
  return x.before + in[2] + x.after + x.span() + spare <= PTRDIFF_MAX / 8 / in[3];
}

}  // namespace

bool linear_fits(const Instruction& instruction) {
  const TensorType& x = instruction.inputs[0]->type;
  const TensorType& result = result_type(instruction);
  if (instruction.inputs[0]->elements() == 0 || !has_countable_lines(instruction)) return false;
  if (is_float32(x)) return is_float32(result) && instruction.inputs[1]->type.data != DataType::kFloat64;
  return is_quantized_uint8(x) && is_quantized_uint8(result) && has_byte_weights(instruction) && sums_fit(instruction);
}

Arithmetic arithmetic_of(const Instruction& instruction) {
  if (!is_float32(instruction.inputs[0]->type)) return Arithmetic::kBytes;
  const Conv* conv = instruction.as<Conv>();
  const DynamicQuantization mode = conv != nullptr ? conv->dynamic : instruction.as<MatMul>()->dynamic;
  const bool dynamic = mode != DynamicQuantization::kNone && has_byte_weights(instruction) &&
                       signed_zero_point(instruction.inputs[1]->type) == 0;
  return dynamic ? Arithmetic::kBytesToFloat : Arithmetic::kFloat;
}

int32_t signed_zero_point(const TensorType& weights) {
  return weights.zero_point_at(0) - (weights.data == DataType::kUint8 ? 128 : 0);
}

void read_float_bias(const Operand* bias, int64_t first, int64_t count, float* values) {
  if (bias != nullptr && is_float32(bias->type)) {
    std::copy_n(bias->as<float>() + first, count, values);
    return;
  }
  for (int64_t i = 0; i < count; ++i) values[i] = bias != nullptr ? static_cast<float>(real_at(*bias, first + i)) : 0;
}

void read_integer_bias(const Operand* bias, int64_t first, int64_t count, int32_t* values) {
  for (int64_t i = 0; i < count; ++i) values[i] = bias != nullptr ? bias->as<int32_t>()[first + i] : 0;
}

void read_output_scales(const Instruction& instruction, int64_t first, int64_t count, float* scales) {
  const double ratio = double{instruction.inputs[0]->type.scale_at(0)} / result_type(instruction).scale_at(0);
  for (int64_t i = 0; i < count; ++i)
    scales[i] = static_cast<float>(ratio * instruction.inputs[1]->type.scale_at(first + i));
}

}  // namespace rp::cpu
