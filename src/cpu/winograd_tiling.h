#pragma once

#include <optional>

#include "cpu/gemm_geometry.h"
#include "cpu/tier.h"

namespace rp::cpu {

struct WinogradTiling {
  const WinogradAxis* y;
  const WinogradAxis* x;

  int64_t points() const { return int64_t{y->tile} * x->tile; }
  uint32_t gain() const { return y->gain * x->gain; }
};

// The tiling that makes a Conv with constant weights cheapest, if any clearly beats the direct form.
std::optional<WinogradTiling> choose_winograd_tiling(const Tier& tier, const Instruction& instruction,
                                                     const GemmGeometry& g);

}  // namespace rp::cpu
