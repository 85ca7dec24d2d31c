// This tier's tables, which the files of this folder fill. cpu/needed_parts.cc says which parts each entry serves.
#pragma once

#include "cpu/simd/simd.h"
#include "cpu/tier.h"
#include "selection/kept.h"

// A tier that only adds an instruction for byte products names the one that it extends, and takes the rest from there.
#if defined(RP_EXTENDS)
#define RP_BASE_TIER RP_EXTENDS
#else
#define RP_BASE_TIER RP_TIER
#endif

namespace rp::cpu {

template <Arithmetic kArithmetic>
inline constexpr bool kKeepsGemmOf = kArithmetic == Arithmetic::kFloat    ? kKeeps<Part::kGemmF32>
                                     : kArithmetic == Arithmetic::kBytes  ? kKeeps<Part::kGemmU8>
                                     : kArithmetic == Arithmetic::kShorts ? kKeeps<Part::kWinogradU8>
                                                                          : kKeeps<Part::kDynamicRange>;

}  // namespace rp::cpu

namespace rp::cpu::RP_BASE_TIER {

extern const GemmKernels kFloatGemmKernels;
void multiply_unpacked(const UnpackedTask& task);
extern const DepthwiseKernels kFloatDepthwiseKernels;
extern const WinogradKernels kWinogradKernels;
extern const ByteWinogradKernels kByteWinogradKernels;
extern const CopyKernels kCopyKernels;
extern const MapKernels kMapKernels;
extern const IntegerKernels kIntegerKernels;
extern const ReduceKernels kReduceKernels;

}  // namespace rp::cpu::RP_BASE_TIER

namespace rp::cpu::RP_TIER {

inline constexpr I32 kMasks[] = {~I32{}, I32{}};

// All bits of the first `count` bytes.
RP_INLINE U8 first_bytes(size_t count) {
  return load<U8>(reinterpret_cast<const std::byte*>(kMasks) + kVectorBytes - count);
}

// Arm's dot product of bytes is four times as fast as its product of shorts, and x86's twice.
#if defined(RP_NEON)
inline constexpr bool kHasByteWinograd = kPackedRows == 2 && kKeeps<Part::kWinogradU8>;
#else
inline constexpr bool kHasByteWinograd = kKeeps<Part::kWinogradU8>;
#endif

extern const GemmKernels kByteGemmKernels;
extern const GemmKernels kDynamicGemmKernels;
extern const GemmKernels kShortGemmKernels;
extern const ByteKernels kByteKernels;
void multiply_by_blocks(const BlockTask& task);
extern const DepthwiseKernels kByteDepthwiseKernels;
extern const Tier kTier;
#if defined(RP_TIER_avx512)
extern const MatrixKernels kAmxKernels;
extern const Tier kAmxTier;
#endif

}  // namespace rp::cpu::RP_TIER
