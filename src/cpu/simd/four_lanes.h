// What all tiers of four lanes share.
#pragma once

#include "cpu/simd/piecewise.h"

namespace rp::cpu::RP_TIER {

template <class V>
RP_INLINE V load(const void* address, size_t bytes) {
  return bytes == sizeof(V) ? load<V>(address) : load_pieces<V>(address, bytes);
}

RP_INLINE bool all_of(I32 mask) { return (mask[0] & mask[1] & mask[2] & mask[3]) != 0; }

// In two steps, because 2^128 is not a float.
RP_INLINE F32 times_power_of_two(F32 a, F32 exponent) {
  const I32 whole = __builtin_convertvector(exponent, I32);
  const I32 half = whole >> 1;
  return a * as<F32>(as<U32>(half + 127) << 23) * as<F32>(as<U32>(whole - half + 127) << 23);
}

}  // namespace rp::cpu::RP_TIER
