#pragma once

#include <memory>

#include "runtime/backend.h"
#include "runtime/weight_store.h"

namespace rp {

// The name of the best tier that this processor runs and REDPOLL_ISA allows.
const char* cpu_tier_name();

Status make_cpu_backend(WeightStore& weights, int threads, std::unique_ptr<Backend>& backend);

}  // namespace rp
