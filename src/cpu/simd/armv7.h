// NEON on ARMv7, without fused multiplication or half floats. simd.h says what each function does.
#pragma once

#include "cpu/simd/neon.h"
#include "cpu/simd/stand_ins.h"

namespace rp::cpu::RP_TIER {

inline constexpr int kRegisters = 16;

// In assembly because the compiler would either split it, or round once where the processor can.
RP_INLINE F32 fma(F32 a, F32 b, F32 c) {
  __asm__("vmla.f32 %q0, %q1, %q2" : "+w"(c) : "w"(a), "w"(b));
  return c;
}

// Two of Newton's steps from the estimate are within two units in the last place.
RP_INLINE F32 reciprocal(F32 a) {
  F32 estimate = vrecpeq_f32(a);
  estimate *= vrecpsq_f32(a, estimate);
  return estimate * vrecpsq_f32(a, estimate);
}

// The sum's low bits are the rounded number.
RP_INLINE I32 to_int(F32 a) { return vqsubq_s32(as<I32>(a + 0x1.8p23F), as<I32>(splat(0x1.8p23F))); }

RP_INLINE float sum_of(F32 a) {
  const float32x2_t halves = vadd_f32(vget_low_f32(a), vget_high_f32(a));
  return vget_lane_f32(vpadd_f32(halves, halves), 0);
}
RP_INLINE int32_t sum_of(I32 a) {
  const int32x2_t halves = vadd_s32(vget_low_s32(a), vget_high_s32(a));
  return vget_lane_s32(vpadd_s32(halves, halves), 0);
}
RP_INLINE float max_of(F32 a) {
  const float32x2_t halves = vmax_f32(vget_low_f32(a), vget_high_f32(a));
  return vget_lane_f32(vpmax_f32(halves, halves), 0);
}

// The even 16-bit elements, and then the odd ones. Here and below, assembly names the halves of a register, which GCC
// would otherwise copy out.
RP_INLINE I32 load_unzipped(const void* address) {
  I32 value;
  __asm__("vld2.16 {%e0, %f0}, [%1]" : "=w"(value) : "r"(address), "m"(*static_cast<const char(*)[16]>(address)));
  return value;
}

RP_INLINE I32 add_products(I32 sum, I32 inputs, I32 weights) {
  __asm__("vmlal.s16 %q0, %e1, %e2" : "+w"(sum) : "w"(inputs), "w"(weights));
  __asm__("vmlal.s16 %q0, %f1, %f2" : "+w"(sum) : "w"(inputs), "w"(weights));
  return sum;
}

// The rest is for gemm_by_lanes.h.
template <int kLane>
RP_INLINE void add_by_lane(F32& sum, F32 weights, F32 inputs) {
  if constexpr (kLane < 2) {
    __asm__ volatile("vmla.f32 %q0, %q1, %e2[%c3]" : "+w"(sum) : "w"(weights), "t"(inputs), "i"(kLane));
  } else {
    __asm__ volatile("vmla.f32 %q0, %q1, %f2[%c3]" : "+w"(sum) : "w"(weights), "t"(inputs), "i"(kLane - 2));
  }
}

template <int kHalf>
RP_INLINE I16 widen_signed(U8 bytes) {
  I16 wide;
  if constexpr (kHalf == 0) __asm__ volatile("vmovl.s8 %q0, %e1" : "=w"(wide) : "w"(bytes));
  if constexpr (kHalf == 1) __asm__ volatile("vmovl.s8 %q0, %f1" : "=w"(wide) : "w"(bytes));
  return wide;
}

template <int kHalf, int kLane>
RP_INLINE void add_half_by_lane(I32& sum, I16 weights, I16 inputs) {
#define RP_MULTIPLY(halves) \
  __asm__ volatile("vmlal.s16 %q0, " halves "[%c3]" : "+w"(sum) : "w"(weights), "x"(inputs), "i"(kLane % 4))
  if constexpr (kHalf == 0 && kLane < 4) RP_MULTIPLY("%e1, %e2");
  if constexpr (kHalf == 0 && kLane >= 4) RP_MULTIPLY("%e1, %f2");
  if constexpr (kHalf == 1 && kLane < 4) RP_MULTIPLY("%f1, %e2");
  if constexpr (kHalf == 1 && kLane >= 4) RP_MULTIPLY("%f1, %f2");
#undef RP_MULTIPLY
}

}  // namespace rp::cpu::RP_TIER
