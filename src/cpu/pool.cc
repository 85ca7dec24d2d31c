#include "primitives/pool.h"

#include "cpu/formula.h"
#include "cpu/operators.h"

namespace rp::cpu {
namespace {

class PoolOperator final : public Kernel {
 public:
  PoolOperator(const Target& target, const Instruction& instruction)
      : Kernel("pool"), x_(*instruction.inputs[0]), y_(*instruction.outputs[0]), pool_(*instruction.as<Pool>()) {
    const ReduceKernels& kernels = target.tier.reduce;
    const bool floats = is_float32(x_.type);
    const bool average = pool_.mode == Pool::Mode::kAverage;
    function_ = floats ? (average ? kernels.sum_floats : kernels.max_floats)
                       : (average ? kernels.sum_bytes : kernels.max_bytes);
    range_ = floats ? pool_.activation : stored_range(y_.type, pool_.activation);
    // Neighbours with the same taps inside the image go in one call.
    for (int64_t x = 0; x < y_.shape[2]; ++x) {
      const TapRange taps = pool_.window.x.taps_inside(x, x_.shape[2]);
      if (stretches_.empty() || stretches_.back().taps != taps) stretches_.push_back({x, 0, taps});
      ++stretches_.back().pixels;
    }
    const int64_t vectors =
        y_.shape.product(0, 3) *
        ceil_div<int64_t>(static_cast<int64_t>(byte_size(x_.type.data, x_.shape[3])), 4 * target.tier.lanes);
    tasks_ = std::min(y_.shape.product(0, 2), target.tasks_for(saturating_mul(vectors, pool_.window.taps() + 8)));
  }

  Status run(ThreadPool& pool, std::byte* /*scratch*/) override {
    pool.run(tasks_, [&](int64_t task, int /*thread*/) {
      const Share lines(y_.shape.product(0, 2), tasks_, task);
      for (int64_t line = lines.first; line < lines.end; ++line) run_line(line);
    });
    return {};
  }

 private:
  struct Stretch {
    int64_t x;
    int64_t pixels;
    TapRange taps;
  };

  void run_line(int64_t line) const {
    const Window& window = pool_.window;
    const Shape& in = x_.shape;
    const int64_t y = line % y_.shape[1];
    const TapRange rows = window.y.taps_inside(y, in[1]);
    const auto pixel_bytes = static_cast<int64_t>(byte_size(x_.type.data, in[3]));
    const float ratio = x_.type.scale_at(0) / y_.type.scale_at(0);
    for (const Stretch& stretch : stretches_) {
      const int64_t cells = rows.size() * stretch.taps.size();
      const int64_t corner = (line / y_.shape[1] * in[1] + window.y.source(y, rows.first)) * in[2] +
                             window.x.source(stretch.x, stretch.taps.first);
      function_({.input = x_.as<std::byte>() + (cells > 0 ? corner * pixel_bytes : 0),
                 .rows = static_cast<size_t>(rows.size()),
                 .row_stride = static_cast<size_t>(window.y.dilation * in[2] * pixel_bytes),
                 .columns = static_cast<size_t>(stretch.taps.size()),
                 .column_stride = static_cast<size_t>(window.x.dilation * pixel_bytes),
                 .channels = static_cast<size_t>(in[3]),
                 .pixels = static_cast<size_t>(stretch.pixels),
                 .pixel_stride = static_cast<size_t>(window.x.stride * pixel_bytes),
                 .output = y_.as<std::byte>() + (line * y_.shape[2] + stretch.x) * pixel_bytes,
                 .output_stride = static_cast<size_t>(pixel_bytes),
                 .scale = ratio / static_cast<float>(std::max<int64_t>(cells, 1)),
                 .offset = static_cast<float>(y_.type.zero_point) -
                           (cells > 0 ? ratio * static_cast<float>(x_.type.zero_point) : 0),
                 .tie_origin = static_cast<float>(y_.type.zero_point + pool_.tie_origin),
                 .nudge = 0.25F / static_cast<float>(std::max<int64_t>(cells, 1)),
                 .min = range_.min,
                 .max = range_.max});
    }
  }

  const Operand& x_;
  const Operand& y_;
  const Pool& pool_;
  ReduceKernels::PoolFunction function_;
  Clamp range_;
  std::vector<Stretch> stretches_;
  int64_t tasks_;
};

}  // namespace

bool pool_fits(const Instruction& instruction) {
  const TensorType& x = instruction.inputs[0]->type;
  const TensorType& y = instruction.outputs[0]->type;
  const Pool& pool = *instruction.as<Pool>();
  if (is_float32(x)) return is_float32(y);
  return is_quantized_uint8(x) && x == y &&
         (pool.mode == Pool::Mode::kMax || pool.window.taps() <= ReduceKernels::kMostByteCells);
}

KernelPtr make_pool(const Target& target, const Instruction& instruction) {
  return std::make_unique<PoolOperator>(target, instruction);
}

}  // namespace rp::cpu
