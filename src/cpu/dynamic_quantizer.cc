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

void DynamicQuantizer::quantize(const float* input, int64_t count, DynamicRange range, std::byte* output) const {
  const auto zero_point = static_cast<float>(range.zero_point + 128);
  const bool bytes = result_size_ == 1;
  const MapKernels::Function function =
      bytes ? tier_.map.store_uint8 : tier_.map.by_opcode[static_cast<int>(Opcode::kQuantize)];
  function({.inputs = {{reinterpret_cast<const std::byte*>(input)}},
            .output = output,
            .rows = 1,
            .length = static_cast<size_t>(count),
            .min = bytes ? 0 : -zero_point,
            .max = bytes ? 255 : 255 - zero_point,
            .p = {bytes ? 1 / range.scale : range.scale, zero_point}});
}

DynamicQuantizer::Result DynamicQuantizer::run(const float* input, ThreadPool& pool, std::byte* scratch) const {
  auto* scales =
      reinterpret_cast<float*>(scratch + round_up(static_cast<size_t>(parts_ * part_size_ * result_size_), kAlignment));
  auto* zero_points = reinterpret_cast<int32_t*>(scales + parts_);
  const auto note = [&](int64_t part, float min, float max) {
    const DynamicRange range(mode_, min, max);
    scales[part] = range.scale;
    zero_points[part] = range.zero_point + 128;
    return range;
  };
  if (parts_ >= tasks_ || part_size_ < tasks_) {
    pool.run(tasks_, [&](int64_t task, int /*thread*/) {
      const Share share(parts_, tasks_, task);
      for (int64_t part = share.first; part < share.end; ++part) {
        float min = 0;
        float max = 0;
        tier_.reduce.range(input + part * part_size_, static_cast<size_t>(part_size_), min, max);
        quantize(input + part * part_size_, part_size_, note(part, min, max),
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
    const DynamicRange range = note(part, *min, *max);
    pool.run(tasks_, [&](int64_t task, int /*thread*/) {
      const Share share(part_size_, tasks_, task);
      quantize(input + start + share.first, share.size(), range, scratch + (start + share.first) * result_size_);
    });
  }
  return {scratch, scales, zero_points};
}

}  // namespace rp::cpu
