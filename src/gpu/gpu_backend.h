#pragma once

#include "gpu/devices.h"
#include "graph/operator_set.h"
#include "runtime/accelerator.h"

namespace rp::gpu {

struct Settings {
  bool half = false;  // See Target for these three.
  bool bake_sizes = false;
  bool reuse_memory = true;
  std::string cache_folder;          // Empty, or one that exists.
  OperatorSet fp32_operators;        // Exempt from `half`.
  std::optional<size_t> fixed_rank;  // See Target.
};

std::unique_ptr<Accelerator> make_accelerator(OpenDevice device, const Settings& settings);

}  // namespace rp::gpu
