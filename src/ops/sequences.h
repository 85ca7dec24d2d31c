// Short vectors that older graphs compute from shapes.
#pragma once

#include "graph/op.h"

namespace rp::ops {

// Inputs: the first value, the last, and how many there are.
struct EvenSteps : TensorOpOf<EvenSteps> {
  static constexpr OpTraits kTraits{.min_inputs = 3, .max_inputs = 3, .reads_values = 0b100};
  Status lower(Lowering& b) const override;
};

// Outputs: the integers of input 0 that aren't in input 1, and their positions. Both are constants of the plan, since
// they are usually the axes that a tensordot leaves free.
struct SetDifference : TensorOpOf<SetDifference> {
  static constexpr OpTraits kTraits{
      .min_inputs = 2, .max_inputs = 2, .min_outputs = 2, .max_outputs = 2, .reads_values = 0b11};
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
