#include "cpu/cpu_backend.h"

namespace rp {

const char* cpu_tier_name() { return "portable"; }

Status make_cpu_backend(WeightStore& /*weights*/, int /*threads*/, std::unique_ptr<Backend>& backend) {
  backend = std::make_unique<Backend>();
  return {};
}

}  // namespace rp
