// Each node draws from a stream of its own, which goes on from run to run. Two seeds of 0 mean a new stream for each
// runner; any others give the same numbers everywhere.
#pragma once

#include "base/data_type.h"
#include "graph/op.h"

namespace rp::ops {

struct Seeds {
  int64_t first = 0;
  int64_t second = 0;
};

// Inputs: the shape, and for kIntegers the least value and the end of the range.
struct Random : HostOpOf<Random> {
  static constexpr OpTraits kTraits{.max_inputs = 3};
  enum class Distribution : uint8_t {
    kUniform,  // In [0, 1).
    kNormal,
    kTruncatedNormal,  // Within two standard deviations.
    kIntegers,
  };
  Distribution distribution = Distribution::kUniform;
  Seeds seeds;
  bool spaces_runs = false;            // As TensorFlow does, and TensorFlow Lite doesn't.
  DataType type = DataType::kFloat32;  // Unless the graph declares one.

  Status run(HostCall& call) const override;
};

// Inputs: logits [batch, classes] and the number of samples for each row.
struct Multinomial : HostOpOf<Multinomial> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2};
  Seeds seeds;
  DataType type = DataType::kInt64;  // Unless the graph declares one.

  Status run(HostCall& call) const override;
};

}  // namespace rp::ops
