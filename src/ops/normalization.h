#pragma once

#include "graph/op.h"

namespace rp::ops {

// Of `beta * x` along the last axis.
struct Softmax : TensorOpOf<Softmax> {
  static constexpr OpTraits kTraits{};
  bool logarithm = false;
  float beta = 1;
  Status lower(Lowering& b) const override;
};

// Divides by the length of the last axis's vector.
struct L2Normalization : TensorOpOf<L2Normalization> {
  static constexpr OpTraits kTraits{};
  Status lower(Lowering& b) const override;
};

// x * (bias + alpha * sum of the squares within `radius` along the last axis) ^ -beta.
struct LocalResponseNormalization : TensorOpOf<LocalResponseNormalization> {
  static constexpr OpTraits kTraits{};
  int64_t radius = 0;
  float bias = 0;
  float alpha = 0;
  float beta = 0;
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
