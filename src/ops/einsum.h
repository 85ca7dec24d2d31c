#pragma once

#include <string>

#include "graph/op.h"

namespace rp::ops {

// Einstein summation of one or two inputs, such as "...ij,jk->...ik". It is at most one matmul.
struct Einsum : TensorOpOf<Einsum> {
  static constexpr OpTraits kTraits{.max_inputs = 2};
  std::string equation;
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
