#pragma once

#include "graph/op.h"

namespace rp::ops {

// Inputs: [batch, height, width, channels], and the new height and width.
struct ResizeImage : TensorOpOf<ResizeImage> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2, .reads_values = 0b10};
  bool bilinear = false;  // Else the nearest pixel.
  bool align_corners = false;
  bool half_pixel_centers = false;
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
