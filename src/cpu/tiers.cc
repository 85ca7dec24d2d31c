#include "cpu/tiers.h"

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "base/cpu_info.h"
#include "built_tiers.h"

namespace rp::cpu {
namespace {

struct Rung {
  std::string_view name;
  bool CpuFeatures::*needs;
};

// This architecture's tiers, from the slowest, whether they are built or not.
constexpr Rung kLadder[] = {
    {"portable", nullptr},
#if defined(__x86_64__)
    {"avx2", &CpuFeatures::avx2},    {"avxvnni", &CpuFeatures::avx_vnni}, {"avx512", &CpuFeatures::avx512_vnni},
    {"amx", &CpuFeatures::amx_int8},
#elif defined(__aarch64__) || defined(__arm__)
    {"neon", &CpuFeatures::neon},
    {"dotprod", &CpuFeatures::dot_product},
    {"i8mm", &CpuFeatures::i8mm},
#endif
};

std::string names_of(auto&& items, auto name) {
  std::string names;
  for (const auto& item : items) names += format(names.empty() ? "{}" : ", {}", name(item));
  return names;
}

std::vector<const Tier*> runnable_up_to(std::string_view cap, bool with_amx) {
  std::vector<const Tier*> tiers;
  for (const Rung& rung : kLadder) {
    for (const Tier* tier : kBuiltTiers) {
      if (rung.name != tier->name || (rung.needs != nullptr && !(cpu_features().*rung.needs))) continue;
      if (tier->matrix == nullptr || (with_amx && request_amx())) tiers.push_back(tier);
    }
    if (rung.name == cap) break;
  }
  return tiers;
}

}  // namespace

std::vector<const Tier*> runnable_tiers(bool with_amx) { return runnable_up_to("", with_amx); }

Status choose_tier(const Tier*& tier) {
  const char* variable = std::getenv("REDPOLL_ISA");
  const std::string_view cap = variable != nullptr ? variable : "";
  const std::vector<const Tier*> tiers = runnable_up_to(cap, true);
  tier = tiers.empty() ? nullptr : tiers.back();
  if (!cap.empty() && std::ranges::count(kLadder, cap, &Rung::name) == 0) {
    return invalid_argument("REDPOLL_ISA is {}; set it to one of {}, or unset it", Quoted{cap},
                            names_of(kLadder, [](const Rung& rung) { return rung.name; }));
  }
  if (tier != nullptr) return {};
  return unsupported("this build has kernels for {} only, which {}; rebuild with portable in -DREDPOLL_ISAS",
                     names_of(kBuiltTiers, [](const Tier* built) { return built->name; }),
                     cap.empty() ? "this processor can't run" : "this processor or REDPOLL_ISA rules out");
}

}  // namespace rp::cpu
