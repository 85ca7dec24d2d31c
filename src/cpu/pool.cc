#include "primitives/pool.h"

#include <cstring>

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
    // Neighbours with the same taps inside the image go in one call, if it ends soon enough for a cancellation.
    constexpr int64_t kMostReads = 1 << 25;
    const int64_t most_pixels = kMostReads / saturating_mul(pool_.window.taps(), x_.shape[3]);
    for (int64_t x = 0; x < y_.shape[2]; ++x) {
      const TapRange taps = pool_.window.x.taps_inside(x, x_.shape[2]);
      if (stretches_.empty() || stretches_.back().taps != taps || stretches_.back().pixels > most_pixels)
        stretches_.push_back({x, 0, taps});
      ++stretches_.back().pixels;
    }
    const auto step = static_cast<int64_t>(byte_size(x_.type.data, x_.shape[3] * pool_.window.x.stride));
    const int64_t vector_bytes = 4 * target.tier.lanes;
    flat_ =
        pool_.window.x.stride == 1 || (step <= std::min<int64_t>(vector_bytes, 2 * kNarrowPixel) && y_.shape[2] > 1);
    if (flat_ && pool_.window.x.stride > 1) {
      scratch_.add(static_cast<size_t>(y_.shape[2] * step) + kNarrowPixel);
      thinned_ = scratch_.add(byte_size(y_.type.data, y_.shape.product(2, 4)) + kNarrowPixel);
      scratch_.offset = add_scratch(scratch_.stride * static_cast<size_t>(target.threads));
    }
    const int64_t vectors = flat_ ? y_.shape.product(0, 2) * ceil_div(y_.shape[2] * step, vector_bytes)
                                  : y_.shape.product(0, 3) * ceil_div(step / pool_.window.x.stride, vector_bytes);
    parts_ = y_.shape[2] > most_pixels ? std::ssize(stretches_) : 1;
    units_ = y_.shape.product(0, 2) * parts_;
    tasks_ = std::min(units_, target.tasks_for(saturating_mul(vectors, pool_.window.taps() + 8)));
  }

  Status run(ThreadPool& pool, std::byte* scratch) override {
    pool.run(tasks_, [&](int64_t task, int thread) {
      const Share units(units_, tasks_, task);
      for (int64_t unit = units.first; unit < units.end; ++unit) {
        const std::span<const Stretch> part(stretches_.data() + unit % parts_, parts_ == 1 ? stretches_.size() : 1);
        run_line(unit / parts_, part, scratch_.of(scratch, thread));
      }
    });
    return {};
  }

 private:
  struct Stretch {
    int64_t x;
    int64_t pixels;
    TapRange taps;
  };

  static constexpr size_t kNarrowPixel = 32;

  // With neighbouring pixels as further channels, vectors are full. A stride then drops some of the results.
  void run_flat(PoolTask& task, std::byte* own) const {
    const size_t pixel_bytes = task.output_stride;
    const size_t pixels = std::exchange(task.pixels, 1);
    task.channels *= (pixels - 1) * static_cast<size_t>(pool_.window.x.stride) + 1;
    if (pool_.window.x.stride == 1) return function_(task);
    std::byte* output = std::exchange(task.output, own);
    function_(task);
    std::byte* thinned = own + thinned_;
    for (size_t i = 0, step = task.pixel_stride; i < pixels; ++i) {
      std::memcpy(thinned + i * pixel_bytes, own + i * step, kNarrowPixel);
    }
    std::memcpy(output, thinned, pixels * pixel_bytes);
  }

  void run_line(int64_t line, std::span<const Stretch> stretches, std::byte* own) const {
    const Window& window = pool_.window;
    const Shape& in = x_.shape;
    const int64_t y = line % y_.shape[1];
    const TapRange rows = window.y.taps_inside(y, in[1]);
    const auto pixel_bytes = static_cast<int64_t>(byte_size(x_.type.data, in[3]));
    const float ratio = x_.type.scale_at(0) / y_.type.scale_at(0);
    for (const Stretch& stretch : stretches) {
      const int64_t cells = rows.size() * stretch.taps.size();
      const int64_t corner = (line / y_.shape[1] * in[1] + window.y.source(y, rows.first)) * in[2] +
                             window.x.source(stretch.x, stretch.taps.first);
      PoolTask task{.input = x_.as<std::byte>() + (cells > 0 ? corner * pixel_bytes : 0),
                    .input_end = x_.as<std::byte>() + x_.bytes(),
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
                    .max = range_.max};
      flat_ ? run_flat(task, own) : function_(task);
    }
  }

  const Operand& x_;
  const Operand& y_;
  const Pool& pool_;
  ReduceKernels::PoolFunction function_;
  Clamp range_;
  std::vector<Stretch> stretches_;
  bool flat_;
  int64_t parts_;  // Of a line: 1, or one for each stretch.
  int64_t units_;
  int64_t tasks_;
  ThreadScratch scratch_;
  size_t thinned_ = 0;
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
