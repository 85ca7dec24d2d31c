#pragma once

#include <memory>

#include "cpu/target.h"

namespace rp {

// The name of the best tier that this processor runs and REDPOLL_ISA allows.
const char* cpu_tier_name();

// For that tier.
Status make_cpu_backend(WeightStore& weights, int threads, std::unique_ptr<Backend>& backend);
std::unique_ptr<Backend> make_cpu_backend(const cpu::Target& target);

}  // namespace rp
