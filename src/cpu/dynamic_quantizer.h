#pragma once

#include "cpu/target.h"
#include "primitives/linear.h"

namespace rp::cpu {

// Quantises a float tensor on each run, each of its equal parts with a range of its own: to uint8 or, for a kernel that
// multiplies floats, to the floats that those would stand for.
class DynamicQuantizer {
 public:
  struct Result {
    const std::byte* data;
    const float* scales;  // By part.
    const int32_t* zero_points;
  };

  DynamicQuantizer(const Target& target, DynamicQuantization mode, int64_t parts, int64_t part_size, DataType result);

  size_t scratch_bytes() const;
  Result run(const float* input, ThreadPool& pool, std::byte* scratch) const;

 private:
  void quantize(const float* input, int64_t count, float scale, int32_t unsigned_zero, std::byte* output) const;

  const Tier& tier_;
  DynamicQuantization mode_;
  int64_t parts_;
  int64_t part_size_;
  int64_t result_size_;
  int64_t tasks_;
};

}  // namespace rp::cpu
