#pragma once

#include "gpu/tiling.h"

namespace rp::gpu {

// The tilings that are worth timing, the most promising first. They need the sizes compiled in. Empty for other steps
// than products.
std::vector<Tiling> promising_tilings(const Instruction& instruction, const Target& target);

}  // namespace rp::gpu
