#pragma once

#include <vector>

#include "base/data_type.h"
#include "graph/op.h"

namespace rp::ops {

// Inputs: x, and how many of the largest values along its last axis to give. Outputs: those, and their positions.
struct TopK : TensorOpOf<TopK> {
  static constexpr OpTraits kTraits{
      .min_inputs = 2, .max_inputs = 2, .min_outputs = 2, .max_outputs = 2, .reads_values = 0b10};
  Status lower(Lowering& b) const override;
};

// For each element, the number of boundaries that are not above it.
struct Bucketize : TensorOpOf<Bucketize> {
  static constexpr OpTraits kTraits{};
  std::vector<float> boundaries;
  Status lower(Lowering& b) const override;
};

// The positions of the elements that are not zero, as int64 [count, rank].
struct Where : HostOpOf<Where> {
  static constexpr OpTraits kTraits{};
  Status run(HostCall& call) const override;
};

// Outputs: the distinct elements of a vector in the order of their first appearance, and where each element is in them.
struct Unique : HostOpOf<Unique> {
  static constexpr OpTraits kTraits{.min_outputs = 2, .max_outputs = 2};
  DataType index_type = DataType::kInt32;  // Unless the output declares one.
  Status run(HostCall& call) const override;
};

// Inputs: sorted rows, and a row of values for each. Gives the first place where each value could be inserted.
struct SearchSorted : HostOpOf<SearchSorted> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2};
  bool after_equals = false;  // The last such place.
  Status run(HostCall& call) const override;
};

}  // namespace rp::ops
