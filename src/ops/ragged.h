// Operators on rows of different lengths.
#pragma once

#include <string>
#include <vector>

#include "base/tensor.h"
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

// Inputs: starts, limits and steps, each a scalar or a vector. Outputs: the row splits, and the values of all ranges.
struct RaggedRange : HostOpOf<RaggedRange> {
  static constexpr OpTraits kTraits{.min_inputs = 3, .max_inputs = 3, .min_outputs = 2, .max_outputs = 2};
  Status run(HostCall& call) const override;
};

// Inputs: row splits, and a vector of rows. Outputs: the splits of those rows, and the positions of their elements.
struct PickRows : HostOpOf<PickRows> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2, .min_outputs = 2, .max_outputs = 2};
  Status run(HostCall& call) const override;
};

// Inputs: the row splits of each ragged axis, and the values. Outputs: each element's position, and the dense shape.
struct RaggedPositions : HostOpOf<RaggedPositions> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = kMaxRank, .min_outputs = 2, .max_outputs = 2};
  Status run(HostCall& call) const override;
};

// Inputs: strings, the segment of each of their slices, and the number of segments.
struct JoinSegments : HostOpOf<JoinSegments> {
  static constexpr OpTraits kTraits{.min_inputs = 3, .max_inputs = 3};
  std::string separator;
  Status run(HostCall& call) const override;
};

// That they are integers which rise from 0 to `elements`; to any number if that is negative.
Status check_row_splits(const Tensor& splits, int64_t elements);

}  // namespace rp::ops
