#pragma once

#include <string>

#include "graph/op.h"

namespace rp::ops {

// One string: the pattern, with a summary of the next input in place of each placeholder.
struct FormatTensors : HostOpOf<FormatTensors> {
  static constexpr OpTraits kTraits{.min_inputs = 0, .max_inputs = OpTraits::kMany};
  std::string pattern;
  std::string placeholder;
  int64_t shown = 3;  // At each end of each axis; all if it is negative.
  Status run(HostCall& call) const override;
};

}  // namespace rp::ops
