#pragma once

#include "graph/op.h"
#include "ops/sliding.h"
#include "primitives/pool.h"

namespace rp::ops {

struct Pooling : TensorOpOf<Pooling> {
  static constexpr OpTraits kTraits{};
  Pool::Mode mode = Pool::Mode::kMax;
  Sliding sliding;
  Clamp activation;
  bool root_mean_square = false;  // Pools the squares, and takes the root.
  Status lower(Lowering& b) const override;
};

// MediaPipe's. Outputs: the maxima, and for each the tap of the window that holds it, row by row, as a float.
struct MaxPoolingWithTaps : TensorOpOf<MaxPoolingWithTaps> {
  static constexpr OpTraits kTraits{.min_outputs = 2, .max_outputs = 2};
  Sliding sliding;
  Clamp activation;
  Status lower(Lowering& b) const override;
};

// Puts such maxima back at their taps, in zeros that are larger by the window's size.
struct MaxUnpooling : TensorOpOf<MaxUnpooling> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2};
  Sliding sliding;
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
