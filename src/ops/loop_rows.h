// What the loop passes put in place of a converter's handling of sequences, whose steps lie along axis 0.
#pragma once

#include "ops/matmul.h"

namespace rp::ops {

// Inputs: the sequence, one step with an axis 0 of size 1, and its index. It works in place where it can.
struct SetStep : TensorOpOf<SetStep> {
  static constexpr OpTraits kTraits{.min_inputs = 3, .max_inputs = 3};
  Status lower(Lowering& b) const override;
};

// Applies the layer to all steps at once. Each step of the result is what the layer gives for that step alone.
struct ProjectSteps : TensorOpOf<ProjectSteps> {
  static constexpr OpTraits kTraits = FullyConnected::kTraits;
  FullyConnected layer;
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
