#pragma once

#include <optional>

#include "cpu/gemm_geometry.h"
#include "cpu/target.h"

namespace rp::cpu {

struct WinogradTiling {
  const WinogradKernels::Axis* y;
  const WinogradKernels::Axis* x;

  int64_t points() const { return int64_t{y->tile} * x->tile; }
};

// The tiling that makes a float Conv with constant weights cheapest, if any clearly beats the direct form.
std::optional<WinogradTiling> choose_winograd_tiling(const Tier& tier, const GemmGeometry& g);

// For each panel, for each point, the panel of the filter's values there.
Status pack_winograd_weights(const Target& target, const Operand& weights, const GemmGeometry& g, WinogradTiling tiling,
                             const std::vector<Panel>& panels, WeightStore::Packed& packed);

}  // namespace rp::cpu
