#pragma once

#include "graph/op.h"
#include "primitives/scatter.h"

namespace rp::ops {

// Inputs: indices whose last axis holds a position, the slices to add there, and the shape of the zeros they add to.
struct ScatterNd : TensorOpOf<ScatterNd> {
  static constexpr OpTraits kTraits{.min_inputs = 3, .max_inputs = 3, .reads_values = 0b100};
  Status lower(Lowering& b) const override;
};

// Inputs: positions, the dense shape, a value for each position or one for all, and the value elsewhere.
struct SparseToDense : TensorOpOf<SparseToDense> {
  static constexpr OpTraits kTraits{.min_inputs = 4, .max_inputs = 4, .reads_values = 0b10};
  Status lower(Lowering& b) const override;
};

// Inputs: slices, the segment of each, where a negative one means none, and the number of segments.
struct SegmentReduction : TensorOpOf<SegmentReduction> {
  static constexpr OpTraits kTraits{.min_inputs = 3, .max_inputs = 3, .reads_values = 0b100};
  Scatter::Combine combine = Scatter::Combine::kAdd;
  Status lower(Lowering& b) const override;
};

// One more than the largest segment of its input, or 0. With it, new segments need a new plan only if this changes.
struct SegmentCount : TensorOpOf<SegmentCount> {
  static constexpr OpTraits kTraits{};
  Status lower(Lowering& b) const override;
};

// Weighted sums of a table's rows. Inputs: the row of each entry, its position in a sparse tensor along whose last axis
// the sums are taken, that tensor's shape, the weights, and the table.
struct SparseEmbeddingLookup : TensorOpOf<SparseEmbeddingLookup> {
  static constexpr OpTraits kTraits{.min_inputs = 5, .max_inputs = 5, .reads_values = 0b100};
  enum class Divisor : uint8_t { kNone, kSumOfWeights, kNormOfWeights };
  Divisor divisor = Divisor::kNone;
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
