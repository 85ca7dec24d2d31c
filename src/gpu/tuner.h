// Picks among the ways to run each instruction by timing them.
#pragma once

#include <functional>

#include "gpu/sequence.h"

namespace rp::gpu {

// As lower(), within one plan.
using Lowerer = std::function<size_t(const Instruction& step, size_t choice, std::vector<Launch>& launches)>;

// Sets a choice for each step. Layers that are alike get the same, which is remembered in the workshop and its cache.
// Overwrites the arena, and leaves what it has tried in `trials`.
Status tune(Workshop& workshop, std::span<const Instruction* const> steps, const Lowerer& lower,
            const SharedBuffer& arena, std::span<size_t> choices, std::vector<std::unique_ptr<Sequence>>& trials);

}  // namespace rp::gpu
