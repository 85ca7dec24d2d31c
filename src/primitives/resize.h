#pragma once

#include "graph/builder.h"

namespace rp {

// Changes the height and width of [batch, height, width, channels], without antialiasing. The type stays.
struct Resize : PrimitiveOf<PrimitiveKind::kResize> {
  enum class Mode : uint8_t { kNearest, kBilinear };
  Mode mode = Mode::kNearest;
  bool align_corners = false;
  bool half_pixel_centers = false;
  // The ratio of the sizes is rounded to 10 binary places, as TensorFlow Lite does for int16. Only sample() need know.
  bool coarse_ratio = false;

  // Output index i is `low + (high - low) * fraction`. For kNearest the fraction is 0.
  struct Sample {
    int64_t low;
    int64_t high;
    float fraction;
  };
  Sample sample(int64_t index, int64_t input_size, int64_t output_size) const;

  Status run(const Instruction& instruction, void* scratch) const override;
};

Operand* resize(Builder& b, Resize attributes, Operand* x, int64_t height, int64_t width);

}  // namespace rp
