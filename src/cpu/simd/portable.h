// Four lanes in the compiler's generic vectors, for any processor. simd.h says what each function does.
#pragma once

#include "cpu/simd/four_lanes.h"
#include "cpu/simd/stand_ins.h"

namespace rp::cpu::RP_TIER {

inline constexpr int kRegisters = 16;

RP_INLINE F32 fma(F32 a, F32 b, F32 c) { return a * b + c; }
RP_INLINE I32 to_int(F32 a) { return __builtin_convertvector(round(a), I32); }

RP_INLINE auto sum_of(auto a) { return (a[0] + a[2]) + (a[1] + a[3]); }
RP_INLINE float max_of(F32 a) { return max(max(a[0], a[2]), max(a[1], a[3])); }

RP_INLINE I32 widen(auto narrow) { return __builtin_convertvector(narrow, I32); }

RP_INLINE U8 pack_bytes(I32 a, I32 b, I32 c, I32 d) {
  const auto narrow = [](I32 x) {
    return as<uint32_t>(__builtin_convertvector(min(max(x, I32{}), splat(255)), NarrowU8));
  };
  return as<U8>(U32{narrow(a), narrow(b), narrow(c), narrow(d)});
}
RP_INLINE void unpack_bytes(U8 bytes, I32 (&lanes)[4]) {
  RP_UNROLL
  for (int i = 0; i < 4; ++i) lanes[i] = as<I32>(as<U32>(bytes) >> 8 * i & 0xffU);
}
RP_INLINE U8 repack_bytes(const I32 (&lanes)[4]) {
  U32 packed{};
  RP_UNROLL
  for (int i = 0; i < 4; ++i) packed |= as<U32>(min(max(lanes[i], I32{}), splat(255))) << 8 * i;
  return as<U8>(packed);
}
RP_INLINE NarrowI16 pack_shorts(I32 a) {
  return __builtin_convertvector(min(max(a, splat(-32768)), splat(32767)), NarrowI16);
}

RP_INLINE void zip(F32 a, F32 b, F32& low, F32& high) {
  low = F32{a[0], b[0], a[1], b[1]};
  high = F32{a[2], b[2], a[3], b[3]};
}

inline constexpr int kPackedRows = 2;

RP_INLINE I32 add_products(I32 sum, I32 inputs, I32 weights) {
#if defined(__SSE2__)
  return as<I32>(as<U32>(sum) + as<U32>(__builtin_ia32_pmaddwd128(as<I16>(inputs), as<I16>(weights))));
#else
  const auto low = [](I32 pair) { return as<I32>(as<U32>(pair) << 16) >> 16; };
  return as<I32>(as<U32>(sum) + as<U32>(low(inputs) * low(weights) + (inputs >> 16) * (weights >> 16)));
#endif
}

RP_INLINE void pack_rows(const U8 (&rows)[kPackedRows], I32 (&packed)[4]) {
  RP_UNROLL
  for (int i = 0; i < 4; ++i) {
    packed[i] = widen(as<NarrowU8>(as<U32>(rows[0])[i])) | widen(as<NarrowU8>(as<U32>(rows[1])[i])) << 16;
  }
}

RP_INLINE I32 add_bytes(I32 sum, U8 bytes) {
  const auto pairs = as<U32>((as<U16>(bytes) & 0xff) + (as<U16>(bytes) >> 8));
  return sum + as<I32>((pairs & 0xffffU) + (pairs >> 16));
}

}  // namespace rp::cpu::RP_TIER
