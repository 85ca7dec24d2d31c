#include "cpu/kernels/kernels.h"

#define RP_QUOTE(name) #name
#define RP_NAME_OF(name) RP_QUOTE(name)

namespace rp::cpu::RP_TIER {

constinit const Tier kTier{RP_NAME_OF(RP_TIER), kLanes,      kPackedRows,   kGemmKernels,
                           kDepthwiseKernels,   kMapKernels, kReduceKernels};

}  // namespace rp::cpu::RP_TIER
