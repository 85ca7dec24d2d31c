#include "built_tiers.h"
#include "cpu/kernels/kernels.h"

#define RP_QUOTE(name) #name
#define RP_NAME_OF(name) RP_QUOTE(name)

namespace rp::cpu::RP_TIER {
namespace {

namespace base = rp::cpu::RP_BASE_TIER;

#if defined(RP_TIER_avx512) && defined(RP_HAS_avx2)
constexpr const Tier* kNarrower = &avx2::kTier;
#else
constexpr const Tier* kNarrower = nullptr;
#endif

constexpr Tier assemble(const char* name, const MatrixKernels* matrix) {
  return {.name = name,
          .lanes = kLanes,
          .gemm = {&base::kFloatGemmKernels, &kByteGemmKernels, &kDynamicGemmKernels,
                   kHasByteWinograd ? &kShortGemmKernels : nullptr},
          .bytes = kByteKernels,
          .multiply_by_blocks = kKeeps<Part::kBlockProducts> ? &multiply_by_blocks : nullptr,
          .multiply_unpacked = kKeepsAny<Part::kSmallProducts, Part::kAttention> ? &base::multiply_unpacked : nullptr,
          .float_depthwise = base::kFloatDepthwiseKernels,
          .byte_depthwise = kByteDepthwiseKernels,
          .winograd = base::kWinogradKernels,
          .byte_winograd = kHasByteWinograd && matrix == nullptr ? &base::kByteWinogradKernels : nullptr,
          .copy = base::kCopyKernels,
          .map = base::kMapKernels,
          .integers = base::kIntegerKernels,
          .reduce = base::kReduceKernels,
          .narrower = kNarrower,
          .matrix = matrix};
}

}  // namespace

constinit const Tier kTier = assemble(RP_NAME_OF(RP_TIER), nullptr);
#if defined(RP_TIER_avx512)
constinit const Tier kAmxTier = assemble("amx", &kAmxKernels);
#endif

}  // namespace rp::cpu::RP_TIER
