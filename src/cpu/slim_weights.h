// A row or two are multiplied as fast as their weights arrive. Weights that fit in half the bits therefore stay so:
// float16 as it is, and bytes of four bits with two vectors in one, the first in the low halves.
#pragma once

#include "cpu/gemm_geometry.h"
#include "cpu/target.h"

namespace rp::cpu {

// `matrix_bytes` is their size otherwise.
bool keeps_weights_slim(const Target& target, Arithmetic arithmetic, const GemmGeometry& g, size_t matrix_bytes);

// Of one step of depth.
inline size_t slim_step_bytes(const Tier& tier, Arithmetic arithmetic, const Panel& panel) {
  return static_cast<size_t>(2 *
                             (arithmetic == Arithmetic::kFloat ? panel.width : round_up(panel.width, 2 * tier.lanes)));
}

void pack_halves(const Tier& tier, const WeightMatrix& matrix, const Panel& panel, std::byte* packed);
// From a panel of whole bytes.
void pack_nibbles(const Tier& tier, const std::byte* bytes, int64_t steps, const Panel& panel, std::byte* packed);

}  // namespace rp::cpu
