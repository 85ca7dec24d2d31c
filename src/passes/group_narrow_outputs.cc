#include "base/integer.h"
#include "passes/dataflow.h"
#include "passes/program_passes.h"
#include "passes/repeat_channels.h"
#include "primitives/conv.h"
#include "primitives/copy.h"

namespace rp {
namespace {

// In vector operations for each output pixel.
double cost_of(const Conv& conv, const Instruction& instruction, int64_t lanes, int64_t pixels) {
  const Shape& out = instruction.outputs[0]->shape;
  const bool bytes = is_8_bit_integer(instruction.inputs[0]->type.data) || conv.dynamic != DynamicQuantization::kNone;
  const int64_t run = (conv.window.x.size + (pixels - 1) * conv.window.x.stride) * instruction.inputs[0]->shape[3];
  const auto steps = static_cast<double>(conv.window.y.size * (bytes ? ceil_div(run, 4) : run));
  const int64_t vectors = ceil_div(pixels * out[3], lanes);
  // One vector is too narrow to keep the multipliers busy, and a row costs its address and its store.
  const double row = steps * (vectors == 1 ? 1.3 : static_cast<double>(vectors)) + 6 + 3 * static_cast<double>(vectors);
  const double cropping = out[2] % pixels != 0 ? 1 : 0;
  return row * static_cast<double>(ceil_div(out[2], pixels)) / static_cast<double>(out[2]) + cropping;
}

int64_t best_group(const Conv& conv, const Instruction& instruction, int64_t lanes) {
  constexpr double kWorthwhile = 0.8;
  const Operand& weights = *instruction.inputs[1];
  const Shape& out = instruction.outputs[0]->shape;
  if (conv.depthwise || weights.shape[3] != instruction.inputs[0]->shape[3] || conv.window.x.dilation != 1 ||
      !weights.constant() || !has_one_zero_point(weights.type) || out[3] >= lanes) {
    return 1;
  }
  int64_t best = 1;
  double least = kWorthwhile * cost_of(conv, instruction, lanes, 1);
  for (int64_t pixels = 2; pixels * out[3] <= 3 * lanes && pixels <= out[2]; ++pixels) {
    if (const double cost = cost_of(conv, instruction, lanes, pixels); cost < least) {
      least = cost;
      best = pixels;
    }
  }
  return best;
}

// Each pixel's filters, moved along by its stride within a window that covers them all.
Operand* staggered_weights(Builder& b, Operand* weights, const WindowAxis& x, int64_t pixels) {
  const Shape shape = weights->shape.with(0, pixels * weights->shape[0]).with(2, x.size + (pixels - 1) * x.stride);
  Copy regions;
  regions.add(1, Layout::broadcast({}, shape), Layout::of(shape));
  for (int64_t pixel = 0; pixel < pixels; ++pixel) {
    regions.add(
        0, Layout::of(weights->shape),
        Layout::of(shape).slice(0, pixel * weights->shape[0], weights->shape[0]).slice(2, pixel * x.stride, x.size));
  }
  Operand* zero = b.scalar(weights->type.data, weights->type.zero_point_at(0));
  return copy(b, std::move(regions), {weights, zero}, repeat_channel_scales(weights->type, pixels), shape);
}

}  // namespace

Status group_narrow_outputs(Program& program, int lanes) {
  return rewrite_instructions(program, [&](Builder& b, Instruction& instruction) {
    const Conv* conv = instruction.as<Conv>();
    const int64_t pixels = conv != nullptr ? best_group(*conv, instruction, lanes) : 1;
    if (pixels == 1) return false;
    Operand* output = instruction.outputs[0];
    const Shape& out = output->shape;
    const Shape shape{out[0], out[1], ceil_div(out[2], pixels), pixels * out[3]};
    const bool crops = out[2] % pixels != 0;
    Operand* weights = staggered_weights(b, instruction.inputs[1], conv->window.x, pixels);
    Operand* bias = repeat_elements(b, instruction.inputs[2], pixels);
    Operand* grouped = crops ? program.add_operand(output->type, shape) : program.add_view(output, output->type, shape);
    auto wide = std::make_shared<Conv>(*conv);
    wide->window.x.size = weights->shape[2];
    wide->window.x.stride *= pixels;
    program.instructions.push_back(
        {std::move(wide), {instruction.inputs[0], weights, bias}, {grouped}, instruction.source});
    if (crops) {
      auto crop = std::make_shared<Copy>();
      crop->add(0, Layout::of(out.with(2, shape[2] * pixels)).slice(2, 0, out[2]), Layout::of(out));
      program.instructions.push_back({std::move(crop), {grouped}, {output}, instruction.source});
    }
    return true;
  });
}

}  // namespace rp
