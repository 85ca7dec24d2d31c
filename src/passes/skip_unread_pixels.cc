#include <algorithm>

#include "passes/dataflow.h"
#include "passes/program_passes.h"
#include "primitives/conv.h"
#include "primitives/copy.h"
#include "primitives/elementwise.h"

namespace rp {
namespace {

// Every so many pixels, from the first.
struct Grid {
  int64_t y = 1;
  int64_t x = 1;

  bool operator==(const Grid&) const = default;
  Layout of(const Shape& image) const {
    return Layout::of(image).slice(1, 0, (image[1] - 1) / y + 1, y).slice(2, 0, (image[2] - 1) / x + 1, x);
  }
};

bool is_whole_image(const Operand& operand) {
  return operand.rank() == 4 && operand.elements() != 0 && operand.shape == operand.root()->shape &&
         operand.type == operand.root()->type;
}

// Dynamic quantisation looks at every pixel.
bool reads_single_pixels(const Conv& conv) {
  const auto is_single = [](const WindowAxis& axis) { return axis.size == 1 && axis.before == 0 && axis.after == 0; };
  return is_single(conv.window.y) && is_single(conv.window.x) && conv.dynamic == DynamicQuantization::kNone;
}

bool can_skip_pixels(const Instruction& instruction) {
  const Operand& output = *instruction.outputs[0];
  const auto is_alike_or_flat = [&](const Operand* input) {
    return input->shape == output.shape || input->shape.extended(4).product(1, 3) == 1;
  };
  return is_whole_image(output) &&
         (instruction.as<Conv>() != nullptr ||
          (instruction.as<Elementwise>() != nullptr && std::ranges::all_of(instruction.inputs, is_alike_or_flat)));
}

class PixelSkipper {
 public:
  explicit PixelSkipper(Program& program) : program_(program), uses_(program.operands.size()) {}

  Status run() {
    for (const Operand* output : program_.outputs) note_read(*output, {});
    bool found = false;
    for (auto step = program_.instructions.rbegin(); step != program_.instructions.rend(); ++step) {
      if (!can_skip_pixels(*step)) use_of(*step->outputs[0]).grid = {};
      const Grid grid = use_of(*step->outputs[0]).grid;
      found |= grid != Grid{};
      for (const Operand* const& input : step->inputs) {
        if (input != nullptr)
          note_read(*input,
                    &input == step->inputs.data() || !step->as<Conv>() ? grid_read(*step, *input, grid) : Grid{});
      }
    }
    if (!found) return {};
    return rewrite_instructions(program_, [this](Builder& b, Instruction& step) {
      narrow(b, step);
      return false;
    });
  }

 private:
  struct Use {
    bool read = false;
    Grid grid;                    // That all its readers keep to.
    Operand* narrowed = nullptr;  // Just those pixels, once they are computed in its place.
  };

  Use& use_of(const Operand& operand) { return uses_[static_cast<size_t>(operand.root()->id)]; }

  void note_read(const Operand& operand, Grid grid) {
    Use& use = use_of(operand);
    use.grid = is_whole_image(operand) && (!use.read || use.grid == grid) ? grid : Grid{};
    use.read = true;
  }

  // Of an input, for this grid of the output.
  static Grid grid_read(const Instruction& step, const Operand& input, Grid grid) {
    const Conv* conv = step.as<Conv>();
    if (conv == nullptr) return input.shape == step.outputs[0]->shape ? grid : Grid{};
    if (!reads_single_pixels(*conv) || !is_whole_image(input)) return {};
    // Any longer stride also reads the first pixel alone.
    return {std::min(conv->window.y.stride * grid.y, input.shape[1]),
            std::min(conv->window.x.stride * grid.x, input.shape[2])};
  }

  void narrow(Builder& b, Instruction& step) {
    Operand*& output = step.outputs[0];
    Use& use = use_of(*output);
    if (const Conv* conv = step.as<Conv>()) {
      Operand* narrowed = use_of(*step.inputs[0]).narrowed;
      auto sparser = std::make_shared<Conv>(*conv);
      sparser->window.y.stride = narrowed != nullptr ? 1 : conv->window.y.stride * use.grid.y;
      sparser->window.x.stride = narrowed != nullptr ? 1 : conv->window.x.stride * use.grid.x;
      if (narrowed != nullptr) step.inputs[0] = narrowed;
      step.primitive = std::move(sparser);
    } else if (use.grid != Grid{}) {
      for (Operand*& input : step.inputs) {
        if (input->shape != output->shape) continue;
        Operand* narrowed = use_of(*input).narrowed;
        input = narrowed != nullptr ? narrowed : strided(b, input, use.grid.of(input->shape));
      }
    }
    if (use.grid != Grid{})
      output = use.narrowed = program_.add_operand(output->type, use.grid.of(output->shape).extents);
  }

  Program& program_;
  std::vector<Use> uses_;
};

}  // namespace

Status skip_unread_pixels(Program& program) { return PixelSkipper(program).run(); }

}  // namespace rp
