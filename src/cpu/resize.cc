#include "primitives/resize.h"

#include <cstring>

#include "cpu/operators.h"

namespace rp::cpu {
namespace {

class ResizeOperator final : public Kernel {
 public:
  ResizeOperator(const Target& target, const Instruction& instruction)
      : Kernel("resize"),
        x_(*instruction.inputs[0]),
        y_(*instruction.outputs[0]),
        resize_(*instruction.as<Resize>()),
        interpolate_(is_float32(x_.type) ? target.tier.reduce.resize_floats : target.tier.reduce.resize_bytes),
        pixel_bytes_(byte_size(x_.type.data, x_.shape[3])),
        tasks_(std::min(y_.shape.product(0, 2),
                        target.tasks_for(6 * y_.shape.product(0, 3) * ceil_div(x_.shape[3], target.tier.lanes)))) {
    for (int64_t x = 0; x < y_.shape[2]; ++x) {
      const Resize::Sample sample = resize_.sample(x, x_.shape[2], y_.shape[2]);
      samples_.push_back({static_cast<size_t>(sample.low) * pixel_bytes_,
                          static_cast<size_t>(sample.high) * pixel_bytes_, sample.fraction});
    }
  }

  Status run(ThreadPool& pool, std::byte* /*scratch*/) override {
    pool.run(tasks_, [&](int64_t task, int /*thread*/) {
      const Share lines(y_.shape.product(0, 2), tasks_, task);
      const size_t line_bytes = samples_.size() * pixel_bytes_;
      const std::byte* previous = nullptr;
      for (int64_t line = lines.first; line < lines.end; ++line) {
        const Resize::Sample y = resize_.sample(line % y_.shape[1], x_.shape[1], y_.shape[1]);
        const auto input_line = [&](int64_t index) {
          return x_.as<std::byte>() +
                 static_cast<size_t>((line / y_.shape[1] * x_.shape[1] + index) * x_.shape[2]) * pixel_bytes_;
        };
        const std::byte* top = input_line(y.low);
        std::byte* output = y_.as<std::byte>() + static_cast<size_t>(line) * line_bytes;
        if (resize_.mode == Resize::Mode::kBilinear) {
          interpolate_({top, input_line(y.high), y.fraction, samples_.data(), samples_.size(),
                        static_cast<size_t>(x_.shape[3]), output});
        } else if (std::exchange(previous, top) == top) {
          std::memcpy(output, output - line_bytes, line_bytes);
        } else {
          for (size_t x = 0; x < samples_.size(); ++x)
            std::memcpy(output + x * pixel_bytes_, top + samples_[x].left, pixel_bytes_);
        }
      }
    });
    return {};
  }

 private:
  const Operand& x_;
  const Operand& y_;
  const Resize& resize_;
  void (*interpolate_)(const ResizeTask&);
  size_t pixel_bytes_;
  int64_t tasks_;
  std::vector<ResizeTask::Sample> samples_;
};

}  // namespace

bool resize_fits(const Instruction& instruction) {
  const TensorType& x = instruction.inputs[0]->type;
  return instruction.as<Resize>()->mode == Resize::Mode::kNearest || is_float32(x) || is_quantized_uint8(x);
}

KernelPtr make_resize(const Target& target, const Instruction& instruction) {
  return std::make_unique<ResizeOperator>(target, instruction);
}

}  // namespace rp::cpu
