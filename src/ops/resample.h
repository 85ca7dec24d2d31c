#pragma once

#include "graph/op.h"

namespace rp::ops {

// Resizes with a filter that is wider than two pixels. Inputs: float32 [batch, height, width, channels], the new height
// and width, and for kScaled a scale and a translation for each of the two.
struct Resample : TensorOpOf<Resample> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 4, .reads_values = 0b1110};
  enum class Method : uint8_t { kBicubic, kArea, kScaled };
  enum class Filter : uint8_t { kLanczos1, kLanczos3, kLanczos5, kGaussian, kBox, kTriangle, kKeys, kMitchell };
  Method method = Method::kBicubic;
  bool align_corners = false;
  bool half_pixel_centers = false;  // For kBicubic.
  Filter filter = Filter::kKeys;    // For kScaled, like the next.
  bool antialias = false;
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
