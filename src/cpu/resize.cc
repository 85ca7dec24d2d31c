#include "primitives/resize.h"

#include <cstring>

#include "cpu/operators.h"

namespace rp::cpu {
namespace {

// The two lines of input that a line of output lies between, counted through all images.
struct SourceLines {
  int64_t top;
  int64_t bottom;
  float fraction;

  SourceLines(const Instruction& instruction, int64_t line) {
    const int64_t from = instruction.inputs[0]->shape[1];
    const int64_t to = instruction.outputs[0]->shape[1];
    const Resize::Sample y = instruction.as<Resize>()->sample(line % to, from, to);
    top = line / to * from + y.low;
    bottom = line / to * from + y.high;
    fraction = y.fraction;
  }
};

// Along the lines, with offsets in units of which a pixel has `pixel_size`.
std::vector<StretchTask::Sample> sample_columns(const Instruction& instruction, size_t pixel_size) {
  std::vector<StretchTask::Sample> samples;
  for (int64_t x = 0, width = instruction.outputs[0]->shape[2]; x < width; ++x) {
    const Resize::Sample sample = instruction.as<Resize>()->sample(x, instruction.inputs[0]->shape[2], width);
    samples.push_back(
        {static_cast<size_t>(sample.low) * pixel_size, static_cast<size_t>(sample.high) * pixel_size, sample.fraction});
  }
  return samples;
}

int64_t resize_tasks(const Target& target, const Shape& output) {
  return std::min(output.product(0, 2),
                  target.tasks_for(4 * output.elements() / target.tier.lanes + output.product(0, 3)));
}

class NearestOperator final : public Kernel {
 public:
  NearestOperator(const Target& target, const Instruction& instruction)
      : Kernel("resize"),
        instruction_(instruction),
        pixel_bytes_(byte_size(instruction.inputs[0]->type.data, instruction.inputs[0]->shape[3])),
        tasks_(resize_tasks(target, instruction.outputs[0]->shape)),
        samples_(sample_columns(instruction, pixel_bytes_)) {}

  Status run(ThreadPool& pool, std::byte* /*scratch*/) override {
    const Operand& x = *instruction_.inputs[0];
    const Operand& y = *instruction_.outputs[0];
    pool.run(tasks_, [&](int64_t task, int /*thread*/) {
      const Share lines(y.shape.product(0, 2), tasks_, task);
      const size_t line_bytes = samples_.size() * pixel_bytes_;
      const std::byte* previous = nullptr;
      for (int64_t line = lines.first; line < lines.end; ++line) {
        const std::byte* from =
            x.as<std::byte>() + static_cast<size_t>(SourceLines(instruction_, line).top * x.shape[2]) * pixel_bytes_;
        std::byte* output = y.as<std::byte>() + static_cast<size_t>(line) * line_bytes;
        if (std::exchange(previous, from) == from) {
          std::memcpy(output, output - line_bytes, line_bytes);
          continue;
        }
        for (size_t i = 0; i < samples_.size(); ++i)
          std::memcpy(output + i * pixel_bytes_, from + samples_[i].left, pixel_bytes_);
      }
    });
    return {};
  }

 private:
  const Instruction& instruction_;
  size_t pixel_bytes_;
  int64_t tasks_;
  std::vector<StretchTask::Sample> samples_;
};

// Each line of input is stretched once. The output then blends two of those, in whole vectors for any channel count.
class BilinearOperator final : public Kernel {
 public:
  BilinearOperator(const Target& target, const Instruction& instruction)
      : Kernel("resize"),
        tier_(target.tier),
        instruction_(instruction),
        x_(*instruction.inputs[0]),
        y_(*instruction.outputs[0]),
        bytes_(!is_float32(x_.type)),
        tasks_(resize_tasks(target, y_.shape)),
        samples_(sample_columns(instruction, static_cast<size_t>(x_.shape[3]))) {
    const auto add_line = [&](const Shape& image) {
      return scratch_.add(byte_size(DataType::kFloat32, image.product(2, 4) + 4 * tier_.lanes));
    };
    source_ = add_line(x_.shape);
    for (size_t& line : stretched_) line = add_line(y_.shape);
    scratch_.offset = add_scratch(scratch_.stride * static_cast<size_t>(target.threads));
  }

  Status run(ThreadPool& pool, std::byte* scratch) override {
    const ReduceKernels::Blend blend = bytes_ ? tier_.reduce.blend_to_bytes : tier_.reduce.blend_floats;
    const int64_t length = y_.shape.product(2, 4);
    pool.run(tasks_, [&](int64_t task, int thread) {
      std::byte* own = scratch_.of(scratch, thread);
      // The two are neighbours or the same, so each has the place of its parity.
      int64_t held[2] = {-1, -1};
      const auto stretched = [&](int64_t line) {
        auto* result = reinterpret_cast<float*>(own + stretched_[line % 2]);
        if (std::exchange(held[line % 2], line) != line) stretch(line, result, own + source_);
        return result;
      };
      const Share lines(y_.shape.product(0, 2), tasks_, task);
      for (int64_t line = lines.first; line < lines.end; ++line) {
        const SourceLines from(instruction_, line);
        blend(stretched(from.top), stretched(from.bottom), from.fraction, static_cast<size_t>(length),
              y_.as<std::byte>() + byte_size(y_.type.data, line * length));
      }
    });
    return {};
  }

 private:
  void stretch(int64_t line, float* result, std::byte* spare) const {
    const int64_t length = x_.shape.product(2, 4);
    const std::byte* source = x_.as<std::byte>() + byte_size(x_.type.data, line * length);
    const bool near_the_end = (line + 1) * length + tier_.lanes > x_.elements();
    if (bytes_) {
      tier_.map.load_uint8(
          {.inputs = {{source}}, .output = spare, .rows = 1, .length = static_cast<size_t>(length), .p = {1}});
    } else if (near_the_end) {
      std::memcpy(spare, source, byte_size(DataType::kFloat32, length));
    }
    tier_.reduce.stretch_line({reinterpret_cast<const float*>(bytes_ || near_the_end ? spare : source), samples_.data(),
                               samples_.size(), static_cast<size_t>(x_.shape[3]), result});
  }

  const Tier& tier_;
  const Instruction& instruction_;
  const Operand& x_;
  const Operand& y_;
  bool bytes_;
  int64_t tasks_;
  std::vector<StretchTask::Sample> samples_;
  ThreadScratch scratch_;
  size_t source_ = 0;
  size_t stretched_[2] = {};
};

}  // namespace

bool resize_fits(const Instruction& instruction) {
  const TensorType& x = instruction.inputs[0]->type;
  return instruction.as<Resize>()->mode == Resize::Mode::kNearest || is_float32(x) || is_quantized_uint8(x);
}

KernelPtr make_resize(const Target& target, const Instruction& instruction) {
  if (instruction.as<Resize>()->mode == Resize::Mode::kNearest)
    return std::make_unique<NearestOperator>(target, instruction);
  return std::make_unique<BilinearOperator>(target, instruction);
}

}  // namespace rp::cpu
