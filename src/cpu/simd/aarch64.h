// NEON on AArch64, perhaps with the dot product and i8mm. simd.h says what each function does.
#pragma once

#include "cpu/simd/neon.h"

namespace rp::cpu::RP_TIER {

inline constexpr int kRegisters = 32;

RP_INLINE F32 fma(F32 a, F32 b, F32 c) { return vfmaq_f32(c, a, b); }
RP_INLINE F32 sqrt(F32 a) { return vsqrtq_f32(a); }
RP_INLINE F32 round(F32 a) { return vrndnq_f32(a); }
RP_INLINE F32 floor(F32 a) { return vrndmq_f32(a); }
RP_INLINE I32 to_int(F32 a) { return vcvtnq_s32_f32(a); }
RP_INLINE float sum_of(F32 a) { return vaddvq_f32(a); }
RP_INLINE int32_t sum_of(I32 a) { return vaddvq_s32(a); }
RP_INLINE float max_of(F32 a) { return vmaxvq_f32(a); }
RP_INLINE F32 widen_halves(NarrowI16 a) { return vcvt_f32_f16(vreinterpret_f16_s16(a)); }

RP_INLINE void zip_halves(I32 a, I32 b, I32& low, I32& high) {
  low = as<I32>(vzip1q_s64(as<I64>(a), as<I64>(b)));
  high = as<I32>(vzip2q_s64(as<I64>(a), as<I64>(b)));
}

// The even 16-bit elements, and then the odd ones.
RP_INLINE I32 load_unzipped(const void* address) {
  return as<I32>(vqtbl1q_u8(load<U8>(address), U8{0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15}));
}

// In assembly because GCC copies the sum to another register around the intrinsics.
RP_INLINE I32 add_products(I32 sum, I32 inputs, I32 weights) {
#if defined(RP_TIER_i8mm)
  __asm__("usdot %0.4s, %1.16b, %2.16b" : "+w"(sum) : "w"(inputs), "w"(weights));
#elif defined(RP_TIER_dotprod)
  __asm__("sdot %0.4s, %1.16b, %2.16b" : "+w"(sum) : "w"(inputs), "w"(weights));
#else
  __asm__("smlal %0.4s, %1.4h, %2.4h" : "+w"(sum) : "w"(inputs), "w"(weights));
  __asm__("smlal2 %0.4s, %1.8h, %2.8h" : "+w"(sum) : "w"(inputs), "w"(weights));
#endif
  return sum;
}

// The rest is for gemm_by_lanes.h, and in assembly so that it stays in order.
template <int kLane>
RP_INLINE void add_by_lane(F32& sum, F32 weights, F32 inputs) {
  __asm__ volatile("fmla %0.4s, %1.4s, %2.s[%c3]" : "+w"(sum) : "w"(weights), "w"(inputs), "i"(kLane));
}
template <int kLane>
RP_INLINE void add_by_lane(I32& sum, I32 weights, I32 inputs) {
  __asm__ volatile("sdot %0.4s, %1.16b, %2.4b[%c3]" : "+w"(sum) : "w"(weights), "w"(inputs), "i"(kLane));
}

template <int kHalf>
RP_INLINE I16 widen_signed(U8 bytes) {
  I16 wide;
  if constexpr (kHalf == 0) __asm__ volatile("sxtl %0.8h, %1.8b" : "=w"(wide) : "w"(bytes));
  if constexpr (kHalf == 1) __asm__ volatile("sxtl2 %0.8h, %1.16b" : "=w"(wide) : "w"(bytes));
  return wide;
}

template <int kHalf, int kLane>
RP_INLINE void add_half_by_lane(I32& sum, I16 weights, I16 inputs) {
  if constexpr (kHalf == 0) {
    __asm__ volatile("smlal %0.4s, %1.4h, %2.h[%c3]" : "+w"(sum) : "w"(weights), "x"(inputs), "i"(kLane));
  } else {
    __asm__ volatile("smlal2 %0.4s, %1.8h, %2.h[%c3]" : "+w"(sum) : "w"(weights), "x"(inputs), "i"(kLane));
  }
}

#if defined(RP_TIER_i8mm)
RP_INLINE void add_matrix_product(I32& sums, U8 inputs, U8 weights) {
  __asm__ volatile("usmmla %0.4s, %1.16b, %2.16b" : "+w"(sums) : "w"(inputs), "w"(weights));
}
#endif

// Each instruction looks in a quarter of the table, and passes over indices beyond it.
class ByteTable {
 public:
  RP_INLINE explicit ByteTable(const uint8_t* entries) {
    RP_UNROLL
    for (int i = 0; i < 4; ++i) quarters_[i] = vld1q_u8_x4(entries + 64 * i);
  }

  RP_INLINE U8 operator()(U8 bytes) const {
    const U8 low = vqtbx4q_u8(vqtbl4q_u8(quarters_[0], bytes), quarters_[1], bytes - 64);
    return vqtbx4q_u8(vqtbx4q_u8(low, quarters_[2], bytes - 128), quarters_[3], bytes - 192);
  }

 private:
  uint8x16x4_t quarters_[4];
};

}  // namespace rp::cpu::RP_TIER
