#pragma once

#include "base/shape.h"
#include "graph/op.h"

namespace rp::ops {

// Input: uint64 [key, counter], for Philox optionally with the counter's high half. Outputs: that state with the
// counter advanced, and integers of 32 or 64 random bits.
struct RandomBits : HostOpOf<RandomBits> {
  static constexpr OpTraits kTraits{.min_outputs = 2, .max_outputs = 2};
  bool threefry = false;  // Else Philox.
  Shape shape;
  Status run(HostCall& call) const override;
};

}  // namespace rp::ops
