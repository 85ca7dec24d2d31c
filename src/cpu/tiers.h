#pragma once

#include <vector>

#include "base/status.h"
#include "cpu/tier.h"

namespace rp::cpu {

// The tiers that this processor can run, from the plainest up. Asking about AMX has an effect: see request_amx().
std::vector<const Tier*> runnable_tiers(bool with_amx = true);

// The best of them that REDPOLL_ISA allows.
Status choose_tier(const Tier*& tier);

}  // namespace rp::cpu
