#include "cpu/dynamic_quantizer.h"

namespace rp::cpu {

DynamicQuantizer::DynamicQuantizer(const Target& target, DynamicQuantization mode, int64_t parts, int64_t part_size,
                                   DataType result)
    : tier_(target.tier),
      mode_(mode),
      parts_(parts),
      part_size_(part_size),
      result_size_(static_cast<int64_t>(element_size(result))),
      tasks_(target.tasks_for(4 * parts * part_size / target.tier.lanes)) {}

size_t DynamicQuantizer::scratch_bytes() const {
  return round_up(static_cast<size_t>(parts_ * part_size_ * result_size_), kAlignment) +
         static_cast<size_t>(8 * (parts_ + tasks_));
}

void DynamicQuantizer::quantize(const float* input, int64_t count, float scale, int32_t unsigned_zero,
                                std::byte* output) const {
  const auto zero_point = static_cast<float>(unsigned_zero);
  const bool bytes = result_size_ == 1;
  const MapKernels::Function function =
      bytes ? tier_.map.store_uint8 : tier_.map.by_opcode[static_cast<int>(Opcode::kQuantize)];
  function({.inputs = {{reinterpret_cast<const std::byte*>(input)}},
            .output = output,
            .rows = 1,
            .length = static_cast<size_t>(count),
            .min = bytes ? 0 : -zero_point,
            .max = bytes ? 255 : 255 - zero_point,
            .p = {bytes ? 1 / scale : scale, zero_point}});
}

DynamicQuantizer::Result DynamicQuantizer::run(const float* input, ThreadPool& pool, std::byte* scratch) const {
  auto* scales =
      reinterpret_cast<float*>(scratch + round_up(static_cast<size_t>(parts_ * part_size_ * result_size_), kAlignment));
  auto* zero_points = reinterpret_cast<int32_t*>(scales + parts_);
  const auto note = [&](int64_t part, float min, float max) {
    const DynamicRange range(mode_, min, max);
    scales[part] = range.scale;
    zero_points[part] = range.zero_point + 128;
  };
  if (parts_ >= tasks_ || part_size_ < tasks_) {
    pool.run(tasks_, [&](int64_t task, int /*thread*/) {
      const Share share(parts_, tasks_, task);
      // A short part would wait for its range at every turn, so several go through each stage together.
      constexpr int64_t kMostAtOnce = 16;
      const int64_t at_once = std::clamp<int64_t>(4096 / part_size_, 1, kMostAtOnce);
      for (int64_t first = share.first; first < share.end; first += at_once) {
        const int64_t count = std::min(at_once, share.end - first);
        float bounds[kMostAtOnce][2];
        for (int64_t i = 0; i < count; ++i)
          tier_.reduce.range(input + (first + i) * part_size_, static_cast<size_t>(part_size_), bounds[i][0],
                             bounds[i][1]);
        for (int64_t i = 0; i < count; ++i) note(first + i, bounds[i][0], bounds[i][1]);
        for (int64_t part = first; part < first + count; ++part)
          quantize(input + part * part_size_, part_size_, scales[part], zero_points[part],
                   scratch + part * part_size_ * result_size_);
      }
    });
    return {scratch, scales, zero_points};
  }
  // Few large parts: all threads work on each.
  float* bounds = scales + 2 * parts_;
  for (int64_t part = 0; part < parts_; ++part) {
    const int64_t start = part * part_size_;
    pool.run(tasks_, [&](int64_t task, int /*thread*/) {
      const Share share(part_size_, tasks_, task);
      tier_.reduce.range(input + start + share.first, static_cast<size_t>(share.size()), bounds[2 * task],
                         bounds[2 * task + 1]);
    });
    const auto [min, max] = std::minmax_element(bounds, bounds + 2 * tasks_);
    note(part, *min, *max);
    pool.run(tasks_, [&](int64_t task, int /*thread*/) {
      const Share share(part_size_, tasks_, task);
      quantize(input + start + share.first, share.size(), scales[part], zero_points[part],
               scratch + (start + share.first) * result_size_);
    });
  }
  return {scratch, scales, zero_points};
}

}  // namespace rp::cpu
