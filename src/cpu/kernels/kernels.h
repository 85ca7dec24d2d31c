// This tier's tables, one from each file of this folder.
#pragma once

#include "cpu/simd/simd.h"
#include "cpu/tier.h"

namespace rp::cpu::RP_TIER {

extern const GemmKernels kGemmKernels;
extern const WinogradKernels kWinogradKernels;
extern const DepthwiseKernels kDepthwiseKernels;
extern const MapKernels kMapKernels;
extern const IntegerKernels kIntegerKernels;
extern const ReduceKernels kReduceKernels;
extern const Tier kTier;
#if defined(RP_TIER_avx512)
extern const MatrixKernels kAmxKernels;
extern const Tier kAmxTier;
#endif

}  // namespace rp::cpu::RP_TIER
