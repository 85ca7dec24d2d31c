// Operators on rows of different lengths.
#pragma once

#include <vector>

#include "graph/op.h"

namespace rp::ops {

// Inputs: the shape wanted, with -1 for a size that fits the longest row, or the scalar -1; the values; the padding;
// optionally the number of rows; and for each ragged axis what divides it into rows.
struct RaggedToDense : HostOpOf<RaggedToDense> {
  static constexpr OpTraits kTraits{.min_inputs = 4, .max_inputs = OpTraits::kMany};
  enum class Partition : uint8_t { kRowCount, kRowSplits, kRowOfEach };
  std::vector<Partition> partitions;  // Of the inputs from 3 on.
  Status run(HostCall& call) const override;
};

// Inputs: slices, and the output that each goes to.
struct PartitionSlices : HostOpOf<PartitionSlices> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2, .max_outputs = OpTraits::kMany};
  Status run(HostCall& call) const override;
};

// The reverse. The first half of the inputs say where the slices of the second half go; the rest are zeros.
struct StitchSlices : HostOpOf<StitchSlices> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = OpTraits::kMany};
  Status run(HostCall& call) const override;
};

}  // namespace rp::ops
