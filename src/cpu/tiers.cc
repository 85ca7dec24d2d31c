#include "cpu/tiers.h"

#include <cstdlib>
#include <string_view>

#include "base/cpu_info.h"

namespace rp::cpu {

namespace portable {
extern const Tier kTier;
}
namespace avx2 {
extern const Tier kTier;
}
namespace avx512 {
extern const Tier kTier;
}

std::vector<const Tier*> runnable_tiers() {
  std::vector<const Tier*> tiers{&portable::kTier};
#if defined(__x86_64__)
  if (cpu_features().avx2) tiers.push_back(&avx2::kTier);
  if (cpu_features().avx512_vnni) tiers.push_back(&avx512::kTier);
#endif
  return tiers;
}

Status choose_tier(const Tier*& tier) {
  const char* variable = std::getenv("REDPOLL_ISA");
  const std::string_view cap = variable != nullptr ? variable : "";
  for (const Tier* runnable : runnable_tiers()) {
    tier = runnable;
    if (cap == tier->name) return {};
  }
  if (cap.empty() || cap == "avx2" || cap == "avx512") return {};
  return invalid_argument("REDPOLL_ISA is {}; set it to portable, avx2 or avx512, or unset it", Quoted{cap});
}

}  // namespace rp::cpu
