#pragma once

#include <vector>

#include "base/status.h"
#include "cpu/tier.h"

namespace rp::cpu {

// The tiers that this processor can run, from the plainest up.
std::vector<const Tier*> runnable_tiers();

// The best of them that REDPOLL_ISA allows.
Status choose_tier(const Tier*& tier);

}  // namespace rp::cpu
