#pragma once

#include "graph/op.h"

namespace rp::ops {

struct Identity : TensorOpOf<Identity> {
  static constexpr OpTraits kTraits{};
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
