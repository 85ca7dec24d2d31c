// Picks the tiling of each product by timing.
#pragma once

#include <functional>

#include "gpu/sequence.h"

namespace rp::gpu {

// One plan's steps, as the tuner sees them.
struct Tunable {
  std::span<const Instruction* const> steps;
  std::function<void(const Instruction& step, const Tiling& tiling, std::vector<Launch>& launches)> lower;
  SharedBuffer arena;  // Gets overwritten.
};

// Sets a tiling for each step. Layers that are alike get the same, which is remembered in the workshop and its cache.
Status tune(Workshop& workshop, const Tunable& plan, std::span<Tiling> tilings);

}  // namespace rp::gpu
