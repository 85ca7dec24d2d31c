#pragma once

#include "cpu/tier.h"

namespace rp::bench {

// The multiply-adds a second that one core reaches with a tier's instructions alone, from registers.
double measure_peak(const cpu::Tier& tier, bool bytes);

}  // namespace rp::bench
