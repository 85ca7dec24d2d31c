// What the kernels that sum products share.
//
// add_products(sum, inputs, weights) adds kPackedRows products to each 32-bit lane, exactly: of unsigned by signed
// bytes where that is 4, and of signed 16-bit elements where it is 2. Its operands come through load_factors().
#pragma once

#include <type_traits>

#include "cpu/kernels/kernels.h"

namespace rp::cpu::RP_TIER {

inline constexpr int kBytePasses = 4 / kPackedRows;

template <class Sum>
RP_INLINE Sum load_factors(const void* address) {
#if defined(RP_NEON)
  if constexpr (std::is_same_v<Sum, I32> && kPackedRows == 2) return load_unzipped(address);
#endif
  return load<Sum>(address);
}

RP_INLINE F32 add_products(F32 sum, F32 inputs, F32 weights) { return fma(inputs, weights, sum); }

// The planner makes sure that the scaled sum fits in 32 bits.
RP_INLINE I32 requantize(I32 sum, F32 scale, F32 zero_point) { return to_int(fma(to_float(sum), scale, zero_point)); }

}  // namespace rp::cpu::RP_TIER
