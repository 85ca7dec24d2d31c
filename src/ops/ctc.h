// Decoders for connectionist temporal classification.
//
// Inputs: float32 logits [time, batch, classes], and the length of each sequence. For n paths there are 3 n + 1
// outputs: the labels of each path as a sparse tensor [batch, longest], first all indices, then all values, then all
// shapes; and scores [batch, n].
#pragma once

#include "graph/op.h"

namespace rp::ops {

// The score is minus the sum of the chosen logits.
struct CtcGreedyDecoder : HostOpOf<CtcGreedyDecoder> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2, .min_outputs = 4, .max_outputs = 4};
  bool merges_repeats = false;
  int64_t blank = -1;  // May count from the end.
  Status run(HostCall& call) const override;
};

// The last class is the blank, and a score is the logarithm of a probability.
struct CtcBeamSearchDecoder : HostOpOf<CtcBeamSearchDecoder> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2, .min_outputs = 4, .max_outputs = OpTraits::kMany};
  bool merges_repeats = true;  // Even those with a blank between them.
  int64_t width = 1;
  Status run(HostCall& call) const override;
};

}  // namespace rp::ops
