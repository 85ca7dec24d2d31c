#pragma once

#include "graph/program.h"

namespace rp::cpu {

// A step that the CPU back end makes out of several. Its oracle is the program as it was, so it has no plain kernel.
template <PrimitiveKind Kind>
struct FusedOf : PrimitiveOf<Kind> {
  Status run(const Instruction& /*instruction*/, void* /*scratch*/) const override {
    return unsupported("a fused step runs only on the back end that formed it");
  }
};

}  // namespace rp::cpu
