// Operators on sparse tensors, which are positions [count, rank], values [count] and the dense shape, all int64 but the
// values.
#pragma once

#include "graph/op.h"

namespace rp::ops {

// Inputs: positions, the dense shape, and a new one in which a size may be -1. Outputs: new positions, and that shape.
struct ReshapeSparse : HostOpOf<ReshapeSparse> {
  static constexpr OpTraits kTraits{.min_inputs = 3, .max_inputs = 3, .min_outputs = 2, .max_outputs = 2};
  Status run(HostCall& call) const override;
};

// Inputs: a sparse tensor, and the value that each empty row gets at its start. Outputs: positions and values, ordered
// by row; whether each row was empty; and where each given value went.
struct FillEmptyRows : HostOpOf<FillEmptyRows> {
  static constexpr OpTraits kTraits{.min_inputs = 4, .max_inputs = 4, .min_outputs = 4, .max_outputs = 4};
  Status run(HostCall& call) const override;
};

}  // namespace rp::ops
