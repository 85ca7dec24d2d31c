#include "cpu/kernels/kernels.h"

#define RP_QUOTE(name) #name
#define RP_NAME_OF(name) RP_QUOTE(name)

namespace rp::cpu::avx2 {
extern const Tier kTier;
}

namespace rp::cpu::RP_TIER {

constinit const Tier kTier {
  .name = RP_NAME_OF(RP_TIER), .lanes = kLanes, .packed_rows = kPackedRows, .gemm = kGemmKernels,
  .winograd = kWinogradKernels, .depthwise = kDepthwiseKernels, .map = kMapKernels, .reduce = kReduceKernels,
#if defined(RP_TIER_avx512)
  .narrower = &avx2::kTier
#endif
};

}  // namespace rp::cpu::RP_TIER
