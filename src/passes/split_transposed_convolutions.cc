#include <algorithm>

#include "base/integer.h"
#include "passes/dataflow.h"
#include "passes/program_passes.h"
#include "primitives/conv.h"
#include "primitives/copy.h"

namespace rp {
namespace {

// The outputs `phase`, `phase + stride`, ... of one axis take every stride-th tap, from neighbouring inputs.
struct Phase {
  int64_t outputs;
  int64_t last_tap;  // The taps are used from here backwards.
  WindowAxis window;

  Phase(const WindowAxis& axis, int64_t phase, int64_t output_size)
      : outputs(ceil_div(output_size - phase, axis.stride)) {
    const int64_t first_tap = (phase + axis.before) % axis.stride;
    window.size = ceil_div(axis.size - first_tap, axis.stride);
    window.before = window.size - 1 - (phase + axis.before) / axis.stride;
    last_tap = first_tap + (window.size - 1) * axis.stride;
  }
};

// Zero taps at the end give every phase at least one.
Operand* cover_strides(Builder& b, Operand* weights, Window& window) {
  if (window.y.size >= window.y.stride && window.x.size >= window.x.stride) return weights;
  const Shape after{0, std::max<int64_t>(window.y.stride - window.y.size, 0),
                    std::max<int64_t>(window.x.stride - window.x.size, 0), 0};
  window.y.size += after[1];
  window.x.size += after[2];
  return pad(b, weights, Shape::filled(4, 0), after, b.scalar(weights->type.data, weights->type.zero_point_at(0)));
}

bool can_split(const ConvTranspose& transposed, const Instruction& instruction) {
  constexpr int64_t kMostPhases = 1024;
  const Window& window = transposed.window;
  const TensorType& weights = instruction.inputs[1]->type;
  const auto differs = [&](int32_t zero_point) { return zero_point != weights.zero_point_at(0); };
  return window.y.dilation == 1 && window.x.dilation == 1 && window.y.stride * window.x.stride <= kMostPhases &&
         instruction.inputs[0]->elements() != 0 &&
         (!weights.channels ||
          std::none_of(weights.channels->zero_points.begin(), weights.channels->zero_points.end(), differs));
}

}  // namespace

Status split_transposed_convolutions(Program& program) {
  return rewrite_instructions(program, [&](Builder& b, Instruction& instruction) {
    const ConvTranspose* transposed = instruction.as<ConvTranspose>();
    if (transposed == nullptr || !can_split(*transposed, instruction)) return false;
    Window window = transposed->window;
    Operand* weights = cover_strides(b, instruction.inputs[1], window);
    const Operand& output = *instruction.outputs[0];
    auto interleave = std::make_shared<Copy>();
    std::vector<Operand*> parts;
    for (int64_t py = 0; py < std::min(window.y.stride, output.shape[1]) && !b.failed(); ++py) {
      for (int64_t px = 0; px < std::min(window.x.stride, output.shape[2]); ++px) {
        const Phase y(window.y, py, output.shape[1]);
        const Phase x(window.x, px, output.shape[2]);
        const Layout taps = Layout::of(weights->shape)
                                .slice(1, y.last_tap, y.window.size, -window.y.stride)
                                .slice(2, x.last_tap, x.window.size, -window.x.stride);
        Operand* picked = b.reinterpret(strided(b, weights, taps), instruction.inputs[1]->type);
        auto conv = std::make_shared<Conv>();
        conv->window = {y.window, x.window};
        conv->activation = transposed->activation;
        conv->dynamic = transposed->dynamic;
        Operand* part = program.add_operand(output.type, {output.shape[0], y.outputs, x.outputs, output.shape[3]});
        program.instructions.push_back(
            {std::move(conv), {instruction.inputs[0], picked, instruction.inputs[2]}, {part}, instruction.source});
        interleave->add(
            parts.size(), Layout::of(part->shape),
            Layout::of(output.shape).slice(1, py, y.outputs, window.y.stride).slice(2, px, x.outputs, window.x.stride));
        parts.push_back(part);
      }
    }
    if (parts.size() == 1) {
      program.instructions.back().outputs = instruction.outputs;
    } else {
      program.instructions.push_back(
          {std::move(interleave), std::move(parts), instruction.outputs, instruction.source});
    }
    return true;
  });
}

}  // namespace rp
