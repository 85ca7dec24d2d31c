// What ARMv7 and AArch64 share. simd.h says what each function does.
#pragma once

#include <arm_neon.h>

#include "cpu/simd/four_lanes.h"

namespace rp::cpu::RP_TIER {

using I64 [[gnu::vector_size(kVectorBytes)]] = int64_t;

// Unlike min() and max(), this can use the instructions that pass NaN through.
RP_INLINE F32 clamp(F32 value, F32 low, F32 high) { return vminq_f32(high, vmaxq_f32(low, value)); }

// Four or eight bytes, at the start of a vector.
RP_INLINE I32 load_word(const void* address) {
  I32 value;
#if defined(__aarch64__)
  __asm__("ldr %s0, %1" : "=w"(value) : "m"(*static_cast<const char(*)[4]>(address)));
#else
  __asm__("vld1.32 {%e0[]}, [%1]" : "=w"(value) : "r"(address), "m"(*static_cast<const char(*)[4]>(address)));
#endif
  return value;
}
RP_INLINE I32 load_half_vector(const void* address) {
  I32 value;
#if defined(__aarch64__)
  __asm__("ldr %d0, %1" : "=w"(value) : "m"(*static_cast<const char(*)[8]>(address)));
#else
  __asm__("vld1.8 {%e0}, [%1]" : "=w"(value) : "r"(address), "m"(*static_cast<const char(*)[8]>(address)));
#endif
  return value;
}

RP_INLINE I32 widen(NarrowI16 a) { return vmovl_s16(a); }
RP_INLINE I32 widen(NarrowU8 a) {
  return widen(vget_low_s16(as<I16>(vmovl_u8(as<uint8x8_t>(vdup_n_u32(as<uint32_t>(a)))))));
}
RP_INLINE I32 widen(NarrowI8 a) { return widen(vget_low_s16(vmovl_s8(as<int8x8_t>(vdup_n_u32(as<uint32_t>(a)))))); }

RP_INLINE NarrowI16 pack_shorts(I32 a) { return vqmovn_s32(a); }
RP_INLINE U8 pack_bytes(I32 a, I32 b, I32 c, I32 d) {
  return vcombine_u8(vqmovun_s16(vcombine_s16(vqmovn_s32(a), vqmovn_s32(b))),
                     vqmovun_s16(vcombine_s16(vqmovn_s32(c), vqmovn_s32(d))));
}
RP_INLINE U8 repack_bytes(const I32 (&lanes)[4]) { return pack_bytes(lanes[0], lanes[1], lanes[2], lanes[3]); }
RP_INLINE void unpack_bytes(U8 bytes, I32 (&lanes)[4]) {
  const U16 halves[] = {vmovl_u8(vget_low_u8(bytes)), vmovl_u8(vget_high_u8(bytes))};
  RP_UNROLL
  for (int i = 0; i < 2; ++i) {
    lanes[2 * i] = as<I32>(vmovl_u16(vget_low_u16(halves[i])));
    lanes[2 * i + 1] = as<I32>(vmovl_u16(vget_high_u16(halves[i])));
  }
}

RP_INLINE void zip(F32 a, F32 b, F32& low, F32& high) {
  const float32x4x2_t zipped = vzipq_f32(a, b);
  low = zipped.val[0];
  high = zipped.val[1];
}

RP_INLINE I32 add_bytes(I32 sum, U8 bytes) { return as<I32>(vpadalq_u16(as<U32>(sum), vpaddlq_u8(bytes))); }

#if defined(RP_TIER_neon)
inline constexpr int kPackedRows = 2;
#else
inline constexpr int kPackedRows = 4;
#endif

RP_INLINE void pack_rows(const U8 (&rows)[kPackedRows], I32 (&packed)[4]) {
  const uint8x16x2_t first = vzipq_u8(rows[0] ^ kInputOffset, rows[1] ^ kInputOffset);
  RP_UNROLL
  for (int i = 0; i < 2; ++i) {
    if constexpr (kPackedRows == 2) {
      packed[2 * i] = as<I32>(vmovl_u8(vget_low_u8(first.val[i])));
      packed[2 * i + 1] = as<I32>(vmovl_u8(vget_high_u8(first.val[i])));
    } else {
      const uint8x16x2_t second = vzipq_u8(rows[kPackedRows - 2] ^ kInputOffset, rows[kPackedRows - 1] ^ kInputOffset);
      const uint16x8x2_t zipped = vzipq_u16(as<U16>(first.val[i]), as<U16>(second.val[i]));
      packed[2 * i] = as<I32>(zipped.val[0]);
      packed[2 * i + 1] = as<I32>(zipped.val[1]);
    }
  }
}

}  // namespace rp::cpu::RP_TIER
