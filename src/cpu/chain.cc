#include "cpu/chain.h"

#include <deque>

#include "primitives/conv.h"
#include "primitives/epilogue.h"
#include "primitives/pool.h"

namespace rp::cpu {
namespace {

template <class P>
void move_window(Instruction& instruction, int64_t before) {
  if (instruction.as<P>() == nullptr) return;
  auto moved = std::make_shared<P>(*instruction.as<P>());
  moved->window.y.before = before;
  instruction.primitive = std::move(moved);
}

// Whether two bands differ only in where they lie.
bool are_alike(const std::vector<Layer>& layers, Lines a, Lines b) {
  for (auto layer = layers.rbegin(); layer != layers.rend() && a.size() == b.size(); ++layer) {
    const int64_t shift = (a.first - b.first) * layer->window().stride;
    a = layer->lines_for(a);
    b = layer->lines_for(b);
    if (a.first - b.first != shift) return false;
  }
  return a.size() == b.size();
}

// The layers as they are for one band, with kernels for one thread.
class Band {
 public:
  // What passes between layers goes to two areas of scratch memory in turn.
  size_t passing_bytes[2] = {};
  size_t kernel_bytes = 0;
  Lines own_lines;

  Status build(const Target& target, const std::vector<Layer>& layers, Lines lines, KernelFactory factory) {
    steps_.resize(layers.size());
    own_lines = lines;
    int64_t pace = 1;  // How many of these lines go by for one of the last layer's.
    Operand* output = part_of(layers.back().output(), layers.back().output().shape, lines, pace);
    for (size_t index = layers.size(); index-- > 0;) {
      const Layer& layer = layers[index];
      const Lines needed = layer.lines_for(lines);
      Instruction& step = steps_[index].instruction = layer.instruction;
      step.outputs[0] = output;
      for (size_t i = 0; i < step.inputs.size(); ++i) {
        if (i != layer.link && goes_by_lines(layer, i))
          step.inputs[i] = part_of(*step.inputs[i], shape_of(layer, i), lines, pace);
      }
      pace = std::min(pace * layer.window().stride, layer.input().shape[1]);
      if (index == 0) {
        step.inputs[layer.link] = part_of(layer.input(), layer.input().shape, needed, pace);
      } else {
        step.inputs[layer.link] = passing(layer.input(), needed, index % 2);
        output = passing(layers[index - 1].output(), needed, index % 2);
      }
      const int64_t before = needed.first - layer.window().source(lines.first, 0);
      move_window<Conv>(step, before);
      move_window<Pool>(step, before);
      RP_TRY(factory(target, step, steps_[index].kernel));
      kernel_bytes = std::max(kernel_bytes, steps_[index].kernel->scratch_bytes());
      lines = needed;
    }
    return {};
  }

  // For a band that is like this one, `shift` lines further down.
  void run(size_t shift, std::byte* const (&areas)[2], std::byte* scratch) {
    for (Part& part : parts_) {
      part.operand.data = part.whole != nullptr ? part.whole->as<std::byte>() + part.place + shift * part.shift_bytes
                                                : areas[part.place];
    }
    // None of these kernels can fail.
    for (const Step& step : steps_) static_cast<void>(step.kernel->run(alone_, scratch));
  }

 private:
  struct Step {
    Instruction instruction;
    KernelPtr kernel;
  };
  struct Part {
    Operand operand;
    const Operand* whole;  // Null for one that passes between layers.
    size_t place;          // An offset into the whole, or else an area.
    size_t shift_bytes = 0;
  };

  static bool goes_by_lines(const Layer& layer, size_t input) {
    const Instruction& step = layer.instruction;
    if (step.primitive->kind() == PrimitiveKind::kElementwise) return step.inputs[input]->shape.extended(4)[1] != 1;
    return input >= Epilogue::kFirstInput && step.inputs[input]->elements() == layer.output().elements();
  }
  static Shape shape_of(const Layer& layer, size_t input) {
    return layer.instruction.epilogue ? layer.output().shape : layer.instruction.inputs[input]->shape.extended(4);
  }

  Operand* add_part(const TensorType& type, const Shape& shape, Lines lines, const Operand* whole, size_t place) {
    Operand& operand = parts_.emplace_back(Part{{}, whole, place}).operand;
    operand.type = type;
    operand.shape = shape.with(1, lines.size());
    return &operand;
  }
  Operand* part_of(const Operand& whole, const Shape& shape, Lines lines, int64_t pace) {
    const size_t line_bytes =
        static_cast<size_t>(shape[2]) * std::max(whole.row_stride, byte_size(whole.type.data, shape[3]));
    Operand* part = add_part(whole.type, shape, lines, &whole, static_cast<size_t>(lines.first) * line_bytes);
    parts_.back().shift_bytes = static_cast<size_t>(pace) * line_bytes;
    part->row_stride = whole.row_stride;
    return part;
  }
  Operand* passing(const Operand& whole, Lines lines, size_t area) {
    Operand* operand = add_part(whole.type, whole.shape, lines, nullptr, area);
    passing_bytes[area] = std::max(passing_bytes[area], operand->bytes());
    return operand;
  }

  std::deque<Part> parts_;
  std::vector<Step> steps_;
  ThreadPool alone_;
};

class ChainOperator final : public Kernel {
 public:
  ChainOperator() : Kernel("chain") {}

  Status build(const Target& target, const Chain& chain, KernelFactory factory) {
    const Target single{target.tier, target.weights, 1, target.l2_bytes};
    size_t sizes[3] = {};
    for (int64_t index = 0; index < chain.bands; ++index) {
      const Share share(chain.layers.back().output().shape[1], chain.bands, index);
      const Lines lines{share.first, share.end};
      // Kernels serve one band at a time, so only a lone thread's bands can share them.
      const auto twin = std::find_if(bands_.begin(), bands_.end(), [&](const std::unique_ptr<Band>& other) {
        return target.threads == 1 && are_alike(chain.layers, lines, other->own_lines);
      });
      if (twin != bands_.end()) {
        turns_.push_back({twin->get(), static_cast<size_t>(lines.first - (*twin)->own_lines.first)});
        continue;
      }
      Band& band = *bands_.emplace_back(std::make_unique<Band>());
      turns_.push_back({&band, 0});
      RP_TRY(band.build(single, chain.layers, lines, factory));
      for (size_t i = 0; i < 3; ++i) sizes[i] = std::max(sizes[i], i < 2 ? band.passing_bytes[i] : band.kernel_bytes);
    }
    for (size_t i = 0; i < 3; ++i) offsets_[i] = scratch_.add(sizes[i]);
    scratch_.offset = add_scratch(scratch_.stride * static_cast<size_t>(target.threads));
    return {};
  }

  Status run(ThreadPool& pool, std::byte* scratch) override {
    pool.run(std::ssize(turns_), [this, scratch](int64_t task, int thread) {
      std::byte* own = scratch_.of(scratch, thread);
      const Turn& turn = turns_[static_cast<size_t>(task)];
      turn.band->run(turn.shift, {own + offsets_[0], own + offsets_[1]}, own + offsets_[2]);
    });
    return {};
  }

 private:
  struct Turn {
    Band* band;
    size_t shift;
  };

  std::vector<std::unique_ptr<Band>> bands_;
  std::vector<Turn> turns_;
  ThreadScratch scratch_;
  size_t offsets_[3] = {};
};

}  // namespace

WindowAxis Layer::window() const {
  if (const Conv* conv = instruction.as<Conv>()) return conv->window.y;
  return instruction.as<Pool>() != nullptr ? instruction.as<Pool>()->window.y : WindowAxis{};
}

// At least one line, even for a band that sees nothing but padding.
Lines Layer::lines_for(Lines output) const {
  const WindowAxis y = window();
  const int64_t height = input().shape[1];
  const int64_t first = std::clamp<int64_t>(y.source(output.first, 0), 0, height - 1);
  return {first, std::clamp(y.source(output.end - 1, y.size - 1) + 1, first + 1, height)};
}

Status make_chain(const Target& target, const Instruction& instruction, KernelFactory factory, KernelPtr& kernel) {
  auto chain = std::make_unique<ChainOperator>();
  RP_TRY(chain->build(target, *instruction.as<Chain>(), factory));
  kernel = std::move(chain);
  return {};
}

}  // namespace rp::cpu
