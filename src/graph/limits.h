#pragma once

#include <cstddef>
#include <cstdint>

#include "base/status.h"

namespace rp {

// What a model may ask of a load. The names are those of the options.
struct GraphLimits {
  // Import, planning and runs recurse on nesting alone, so this bounds their stack.
  static constexpr uint32_t kDeepestNesting = 128;

  uint32_t max_nodes = 4'000'000;
  uint32_t max_nesting = 32;
  uint32_t max_folded_mb = 4096;

  // Comes before the memory for `count` operators and tensors is asked for. Also fails once the call is to end.
  Status admit_nodes(uint64_t count) const;
  Status too_deep() const;
};

}  // namespace rp
