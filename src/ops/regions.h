// What two-stage detectors do with boxes, which are (top, left, bottom, right) as shares of the image.
#pragma once

#include "graph/op.h"

namespace rp::ops {

// Inputs: images [batch, height, width, channels], boxes [n, 4], the image of each box, and the height and width of the
// crops. Gives float32 [n, height, width, channels].
struct CropAndResize : TensorOpOf<CropAndResize> {
  static constexpr OpTraits kTraits{.min_inputs = 4, .max_inputs = 4, .reads_values = 0b1000};
  bool bilinear = true;
  float outside = 0;  // For samples beyond the image.
  Status lower(Lowering& b) const override;
};

// Suppresses within each class, and keeps the best of all classes.
// Inputs: boxes [batch, n, 1 or classes, 4], scores [batch, n, classes], the most to keep for a class and in all, and
// the thresholds of overlap and score. Outputs, padded with zeros: boxes, scores and classes; and how many each image
// has.
struct CombinedSuppression : TensorOpOf<CombinedSuppression> {
  static constexpr OpTraits kTraits{
      .min_inputs = 6, .max_inputs = 6, .min_outputs = 4, .max_outputs = 4, .reads_values = 0b1100};
  bool pads_by_class = false;  // Pads to no more than all classes could give.
  bool clips = true;
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
