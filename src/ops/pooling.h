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

}  // namespace rp::ops
