// For four lanes, what ARMv7 and the portable tier have no instructions for.
#pragma once

#include "cpu/simd/simd.h"

namespace rp::cpu::RP_TIER {

RP_INLINE F32 sqrt(F32 a) {
  return F32{__builtin_sqrtf(a[0]), __builtin_sqrtf(a[1]), __builtin_sqrtf(a[2]), __builtin_sqrtf(a[3])};
}

// Floats from 2^23 up are whole, so adding that rounds.
RP_INLINE F32 round(F32 a) {
  const U32 sign = as<U32>(a) & 0x80000000U;
  const auto magnitude = as<F32>(as<U32>(a) ^ sign);
  return magnitude < 0x1p23F ? as<F32>(as<U32>(magnitude + 0x1p23F - 0x1p23F) | sign) : a;
}
RP_INLINE F32 floor(F32 a) {
  const F32 nearest = round(a);
  return nearest > a ? nearest - 1.0F : nearest;
}

RP_INLINE F32 widen_halves(NarrowI16 a) {
  const auto bits = as<U32>(__builtin_convertvector(a, I32));
  const U32 magnitude = bits & 0x7fffU;
  const U32 normal = (magnitude << 13) + (magnitude >= 0x7c00U ? U32{} + (224U << 23) : U32{} + (112U << 23));
  const auto subnormal = as<U32>(to_float(as<I32>(magnitude)) * 0x1p-24F);
  return as<F32>((magnitude < 0x400U ? subnormal : normal) | (bits & 0x80000000U));
}

class ByteTable {
 public:
  RP_INLINE explicit ByteTable(const uint8_t* entries) : entries_(entries) {}

  RP_INLINE U8 operator()(U8 bytes) const {
    RP_UNROLL
    for (int i = 0; i < kVectorBytes; ++i) bytes[i] = entries_[bytes[i]];
    return bytes;
  }

 private:
  const uint8_t* entries_;
};

}  // namespace rp::cpu::RP_TIER
