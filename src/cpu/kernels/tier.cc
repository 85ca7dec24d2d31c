#include "cpu/kernels/kernels.h"

#define RP_QUOTE(name) #name
#define RP_NAME_OF(name) RP_QUOTE(name)

namespace rp::cpu::avx2 {
extern const Tier kTier;
}

namespace rp::cpu::RP_TIER {
namespace {

constexpr Tier assemble(const char* name, const Tier* narrower, const MatrixKernels* matrix) {
  return {name,
          kLanes,
          kPackedRows,
          kGemmKernels,
          kWinogradKernels,
          kDepthwiseKernels,
          kMapKernels,
          kIntegerKernels,
          kReduceKernels,
          narrower,
          matrix};
}

}  // namespace

#if defined(RP_TIER_avx512)
constinit const Tier kTier = assemble("avx512", &avx2::kTier, nullptr);
constinit const Tier kAmxTier = assemble("amx", &avx2::kTier, &kAmxKernels);
#else
constinit const Tier kTier = assemble(RP_NAME_OF(RP_TIER), nullptr, nullptr);
#endif

}  // namespace rp::cpu::RP_TIER
