#pragma once

#include "cpu/target.h"
#include "cpu/winograd_tiling.h"

namespace rp::cpu {

// For each panel, for each point, the panel of the filter's values there: floats, or int16 that come from bytes.
Status pack_float_points(const Target& target, const Operand& weights, const GemmGeometry& g, WinogradTiling tiling,
                         const std::vector<Panel>& panels, WeightStore::Packed& packed);
Status pack_byte_points(const Target& target, const Operand& weights, const GemmGeometry& g, WinogradTiling tiling,
                        const std::vector<Panel>& panels, WeightStore::Packed& packed);

}  // namespace rp::cpu
