// What the kernels that sum products share.
//
// add_products(sum, inputs, weights) adds kPackedRows products to each 32-bit lane, exactly: of unsigned by signed
// bytes where that is 4, and of signed 16-bit elements where it is 2. Its operands come through load_factors().
#pragma once

#include <type_traits>

#include "cpu/kernels/kernels.h"

namespace rp::cpu::RP_TIER {

inline constexpr int kBytePasses = 4 / kPackedRows;

#if defined(RP_NEON)
inline constexpr bool kUnzipsFactors = kPackedRows == 2;
#else
inline constexpr bool kUnzipsFactors = false;
#endif

template <class Sum>
RP_INLINE Sum load_factors(const void* address) {
#if defined(RP_NEON)
  if constexpr (std::is_same_v<Sum, I32> && kUnzipsFactors) return load_unzipped(address);
#endif
  return load<Sum>(address);
}

// GCC would convert each half apart.
RP_INLINE U16 widen_to_shorts(HalfU8 bytes) {
#if defined(RP_TIER_avx512)
  return as<U16>(_mm512_cvtepu8_epi16(as<__m256i>(bytes)));
#elif defined(RP_TIER_avx2) || defined(RP_TIER_avxvnni)
  return as<U16>(_mm256_cvtepu8_epi16(as<__m128i>(bytes)));
#elif defined(RP_NEON)
  return as<U16>(vmovl_u8(as<uint8x8_t>(bytes)));
#else
  return __builtin_convertvector(bytes, U16);
#endif
}

RP_INLINE F32 add_products(F32 sum, F32 inputs, F32 weights) { return fma(inputs, weights, sum); }

// The planner makes sure that the scaled sum fits in 32 bits.
RP_INLINE I32 requantize(I32 sum, F32 scale, F32 zero_point) { return to_int(fma(to_float(sum), scale, zero_point)); }

}  // namespace rp::cpu::RP_TIER
