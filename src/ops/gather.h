#pragma once

#include "graph/op.h"

namespace rp::ops {

// Inputs: x, indices along `axis`, and optionally that axis in place of the field. The first `batch_dims` axes of x and
// of the indices go together.
struct Gather : TensorOpOf<Gather> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 3, .reads_values = 0b100};
  int64_t axis = 0;
  int64_t batch_dims = 0;
  Status lower(Lowering& b) const override;
};

// Inputs: x, and indices whose last axis holds a position along the first axes of x.
struct GatherNd : TensorOpOf<GatherNd> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2};
  Status lower(Lowering& b) const override;
};

// Inputs: indices, and a table. Only the rows that are picked are dequantised, if the output is float.
struct EmbeddingLookup : TensorOpOf<EmbeddingLookup> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2, .takes_float16 = 0b10};
  Status lower(Lowering& b) const override;
};

// Inputs: x, and for each batch how many of its first steps to reverse.
struct ReverseSequence : TensorOpOf<ReverseSequence> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2};
  int64_t sequence_axis = 0;
  int64_t batch_axis = 0;
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
