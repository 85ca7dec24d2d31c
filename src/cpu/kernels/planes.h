// How the elementwise kernels walk through their operands.
#pragma once

#include "cpu/kernels/kernels.h"

namespace rp::cpu::RP_TIER {

// Walks along one row of a plane. A repeated element is spread over a vector that the walk doesn't leave, so one loop
// serves every kind of broadcast.
template <class V>
class Cursor {
 public:
  RP_INLINE void start(const Plane& plane, size_t row, V& spread) {
    next_ = plane.data + row * plane.stride;
    step_ = plane.repeats ? 0 : sizeof(V);
    if (plane.repeats) {
      auto element = spread[0];
      std::memcpy(&element, next_, sizeof element);
      spread = element - V{};
      next_ = reinterpret_cast<const std::byte*>(&spread);
    }
  }
  RP_INLINE V take(size_t bytes) {
    const V value = load<V>(next_, bytes);
    next_ += step_;
    return value;
  }

 private:
  const std::byte* next_;
  size_t step_;
};

// Calls `convert(task, input, output, count)` for each run of up to kStep elements of these sizes.
template <int kStep, int kInputSize, int kOutputSize, class Convert>
RP_INLINE void convert_rows(const MapTask& task, Convert convert) {
  const MapTask t = task;
  for (size_t row = 0; row < t.rows; ++row) {
    const std::byte* input = t.inputs[0].data + row * t.inputs[0].stride;
    std::byte* output = t.output + row * t.output_stride;
    for_each_vector<kStep>(t.length, [&](size_t index, size_t count) RP_LAMBDA {
      convert(t, input + index * kInputSize, output + index * kOutputSize, count);
    });
  }
}

}  // namespace rp::cpu::RP_TIER
