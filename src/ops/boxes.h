#pragma once

#include "graph/op.h"
#include "primitives/detection.h"

namespace rp::ops {

// Inputs and outputs are those of primitives/detection.h.
struct DetectionPostProcess : TensorOpOf<DetectionPostProcess> {
  static constexpr OpTraits kTraits{.min_inputs = 3, .max_inputs = 3, .min_outputs = 4, .max_outputs = 4};
  DetectionOptions options;
  Status lower(Lowering& b) const override;
};

// Inputs: boxes, scores, how many to choose at most, the thresholds of overlap and score, and an optional sigma.
// Outputs: the chosen indices, padded with zeros; with three outputs, their scores; and their count.
struct PaddedSuppression : TensorOpOf<PaddedSuppression> {
  static constexpr OpTraits kTraits{
      .min_inputs = 5, .max_inputs = 6, .min_outputs = 2, .max_outputs = 3, .reads_values = 0b100};
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
