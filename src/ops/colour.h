// Operators on pictures of floats, with the channels last.
#pragma once

#include "graph/op.h"

namespace rp::ops {

// Between red, green and blue, and hue, saturation and value. The adjustments take their amount as input 1.
struct ChangeColour : TensorOpOf<ChangeColour> {
  static constexpr OpTraits kTraits{.max_inputs = 2};
  enum class Kind : uint8_t { kToHsv, kToRgb, kShiftHue, kScaleSaturation };
  Kind kind = Kind::kToHsv;
  Status lower(Lowering& b) const override;
};

// Inputs: pictures, and a factor for each pixel's distance from the mean of its channel.
struct ScaleContrast : TensorOpOf<ScaleContrast> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2};
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
