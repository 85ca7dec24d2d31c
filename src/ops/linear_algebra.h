// Each works on batches [..., n, n] of real matrices, in float64 whatever their type.
#pragma once

#include "graph/op.h"

namespace rp::ops {

// Solves A x = b for a second input b [..., n, k], or without one inverts A. A singular matrix fails the run.
struct Solve : HostOpOf<Solve> {
  static constexpr OpTraits kTraits{.max_inputs = 2};
  enum class Part : uint8_t { kWhole, kLower, kUpper };  // Of A; the rest counts as 0.
  Part part = Part::kWhole;
  bool transposed = false;
  Status run(HostCall& call) const override;
};

// With two outputs, they are its sign and the logarithm of its magnitude.
struct Determinant : HostOpOf<Determinant> {
  static constexpr OpTraits kTraits{.max_outputs = 2};
  Status run(HostCall& call) const override;
};

// The lower triangular L for which L times its transpose is the input.
struct Cholesky : HostOpOf<Cholesky> {
  static constexpr OpTraits kTraits{};
  Status run(HostCall& call) const override;
};

}  // namespace rp::ops
