#include <algorithm>

#include "base/integer.h"
#include "passes/dataflow.h"
#include "passes/program_passes.h"
#include "passes/repeat_channels.h"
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

// Where all phases have equally many taps, they are the channels of one Conv. That is worth some zero taps where the
// channels are few; otherwise each phase has a Conv of its own.
class Splitter {
 public:
  Splitter(Program& program, Builder& b, const Instruction& instruction)
      : program_(program),
        b_(b),
        instruction_(instruction),
        window_(instruction.as<ConvTranspose>()->window),
        out_(instruction.outputs[0]->shape) {
    constexpr int64_t kFewChannels = 8;
    together_ =
        out_[3] <= kFewChannels || (window_.y.size % window_.y.stride == 0 && window_.x.size % window_.x.stride == 0);
  }

  void split() {
    Operand* weights = pad_taps();
    std::vector<Operand*> filters;
    for_each_phase([&](const Phase& y, const Phase& x, const Layout& /*target*/) {
      const Layout taps = Layout::of(weights->shape)
                              .slice(1, y.last_tap, y.window.size, -window_.y.stride)
                              .slice(2, x.last_tap, x.window.size, -window_.x.stride);
      filters.push_back(strided(b_, weights, taps));
    });
    if (b_.failed()) return;

    // Later phases may start one input further on than the first.
    const Phase top(window_.y, 0, out_[1]);
    const Phase left(window_.x, 0, out_[2]);
    std::vector<Operand*> parts;
    if (together_) {
      const auto outputs = [](const WindowAxis& axis, int64_t size) {
        return ceil_div(size + axis.before % axis.stride, axis.stride);
      };
      parts.push_back(convolve(concatenate(b_, filters, 0), {top.window, left.window}, outputs(window_.y, out_[1]),
                               outputs(window_.x, out_[2])));
    }
    auto interleave = std::make_shared<Copy>();
    int64_t index = 0;
    for_each_phase([&](const Phase& y, const Phase& x, const Layout& target) {
      if (!together_) parts.push_back(convolve(filters[parts.size()], {y.window, x.window}, y.outputs, x.outputs));
      Layout source = Layout::of(parts.back()->shape);
      if (together_) {
        source = source.slice(1, top.window.before - y.window.before, y.outputs)
                     .slice(2, left.window.before - x.window.before, x.outputs)
                     .slice(3, index++ * out_[3], out_[3]);
      }
      interleave->add(parts.size() - 1, source, target);
    });
    program_.instructions.push_back(
        {std::move(interleave), std::move(parts), instruction_.outputs, instruction_.source});
  }

 private:
  void for_each_phase(FunctionRef<void(const Phase& y, const Phase& x, const Layout& target)> visit) const {
    for (int64_t py = 0; py < std::min(window_.y.stride, out_[1]); ++py) {
      for (int64_t px = 0; px < std::min(window_.x.stride, out_[2]); ++px) {
        const Phase y(window_.y, py, out_[1]);
        const Phase x(window_.x, px, out_[2]);
        visit(y, x,
              Layout::of(out_).slice(1, py, y.outputs, window_.y.stride).slice(2, px, x.outputs, window_.x.stride));
      }
    }
  }

  // Zero taps at the end give every phase at least one, or all of them equally many.
  Operand* pad_taps() {
    Operand* weights = instruction_.inputs[1];
    for (WindowAxis* axis : {&window_.y, &window_.x}) {
      axis->size = together_ ? round_up(axis->size, axis->stride) : std::max(axis->size, axis->stride);
    }
    const Shape after{0, window_.y.size - weights->shape[1], window_.x.size - weights->shape[2], 0};
    return pad(b_, weights, Shape::filled(4, 0), after, b_.scalar(weights->type.data, weights->type.zero_point_at(0)));
  }

  Operand* convolve(Operand* filters, const Window& window, int64_t height, int64_t width) {
    const ConvTranspose& transposed = *instruction_.as<ConvTranspose>();
    const int64_t phases = std::max<int64_t>(filters->shape[0] / out_[3], 1);
    auto conv = std::make_shared<Conv>();
    conv->window = window;
    conv->activation = transposed.activation;
    conv->dynamic = transposed.dynamic;
    Operand* weights = b_.reinterpret(filters, repeat_channel_scales(instruction_.inputs[1]->type, phases));
    Operand* bias = repeat_elements(b_, instruction_.inputs[2], phases);
    Operand* part = program_.add_operand(instruction_.outputs[0]->type, {out_[0], height, width, phases * out_[3]});
    program_.instructions.push_back(
        {std::move(conv), {instruction_.inputs[0], weights, bias}, {part}, instruction_.source});
    return part;
  }

  Program& program_;
  Builder& b_;
  const Instruction& instruction_;
  Window window_;
  const Shape& out_;
  bool together_;
};

bool can_split(const ConvTranspose& transposed, const Instruction& instruction) {
  constexpr int64_t kMostPhases = 1024;
  const Window& window = transposed.window;
  return window.y.dilation == 1 && window.x.dilation == 1 && window.y.stride * window.x.stride <= kMostPhases &&
         instruction.inputs[0]->elements() != 0 && has_one_zero_point(instruction.inputs[1]->type);
}

}  // namespace

Status split_transposed_convolutions(Program& program) {
  return rewrite_instructions(program, [&](Builder& b, Instruction& instruction) {
    const ConvTranspose* transposed = instruction.as<ConvTranspose>();
    if (transposed == nullptr || !can_split(*transposed, instruction)) return false;
    Splitter(program, b, instruction).split();
    return true;
  });
}

}  // namespace rp
