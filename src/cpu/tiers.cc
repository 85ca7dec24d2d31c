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
extern const Tier kAmxTier;
}  // namespace avx512

std::vector<const Tier*> runnable_tiers([[maybe_unused]] bool with_amx) {
  std::vector<const Tier*> tiers{&portable::kTier};
#if defined(__x86_64__)
  if (cpu_features().avx2) tiers.push_back(&avx2::kTier);
  if (cpu_features().avx512_vnni) tiers.push_back(&avx512::kTier);
  if (with_amx && request_amx()) tiers.push_back(&avx512::kAmxTier);
#endif
  return tiers;
}

Status choose_tier(const Tier*& tier) {
  const char* variable = std::getenv("REDPOLL_ISA");
  const std::string_view cap = variable != nullptr && *variable != '\0' ? variable : "amx";
  for (const Tier* runnable : runnable_tiers(cap == "amx")) {
    tier = runnable;
    if (cap == tier->name) return {};
  }
  if (cap == "avx2" || cap == "avx512" || cap == "amx") return {};
  return invalid_argument("REDPOLL_ISA is {}; set it to portable, avx2, avx512 or amx, or unset it", Quoted{cap});
}

}  // namespace rp::cpu
