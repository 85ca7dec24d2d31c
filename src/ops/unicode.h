// Between UTF-8 and code points. What is not valid becomes U+FFFD.
#pragma once

#include "graph/op.h"

namespace rp::ops {

// Outputs: where each string's characters start, their code points, and optionally their offsets in bytes.
struct DecodeUnicode : HostOpOf<DecodeUnicode> {
  static constexpr OpTraits kTraits{.min_outputs = 2, .max_outputs = 3};
  Status run(HostCall& call) const override;
};

// Inputs: code points, and where each string's start.
struct EncodeUnicode : HostOpOf<EncodeUnicode> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2};
  Status run(HostCall& call) const override;
};

}  // namespace rp::ops
