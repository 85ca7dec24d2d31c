// The functions of primitives/fixed_point.cc on vectors, with the same bits.
#pragma once

#include "cpu/kernels/kernels.h"

namespace rp::cpu::RP_TIER {

// With 15 bits after the point, rounded. The factors are never both -1.
RP_INLINE I16 fixed_product(I16 a, I16 b) {
#if defined(RP_TIER_avx512)
  return as<I16>(_mm512_mulhrs_epi16(as<__m512i>(a), as<__m512i>(b)));
#elif defined(RP_TIER_avx2) || defined(RP_TIER_avxvnni)
  return as<I16>(_mm256_mulhrs_epi16(raw(a), raw(b)));
#elif defined(RP_NEON)
  return as<I16>(vqrdmulhq_s16(as<int16x8_t>(a), as<int16x8_t>(b)));
#else
  using Wide [[gnu::vector_size(2 * kVectorBytes)]] = int32_t;
  const Wide product = __builtin_convertvector(a, Wide) * __builtin_convertvector(b, Wide);
  return __builtin_convertvector((product + (1 << 14)) >> 15, I16);
#endif
}

RP_INLINE I16 fixed_product(I16 a, int16_t b) { return fixed_product(a, b + I16{}); }

template <int kCount>
RP_INLINE I16 fixed_halved(I16 value) {
  return (value + (value >> 15) + int16_t{1 << (kCount - 1)}) >> kCount;
}

// 2 / (1 + exp(-|x|)), with two whole bits, where x is not 0.
RP_INLINE I16 fixed_twice_logistic(I16 x, int whole_bits) {
  constexpr int16_t kAtCentre = 28918;
  constexpr int16_t kOfBits[] = {25520, 19875, 12055, 4435, 600, 11};
  const U16 negative = as<U16>(x > 0 ? as<I16>(-as<U16>(x)) : x);
  const int shift = 13 - whole_bits;
  const U16 last = negative | static_cast<uint16_t>(0xffffU << shift);
  const I16 d = as<I16>(last << whole_bits) + 4096;
  const I16 square = fixed_product(d, d);
  const I16 higher = fixed_halved<2>(fixed_product(square, square)) + fixed_product(square, d);
  const I16 tail = fixed_halved<1>(fixed_product(higher, 10923) + square);
  I16 power = kAtCentre + min(fixed_product(d + tail, kAtCentre), INT16_MAX - kAtCentre + I16{});
  U16 quarters = (last - negative) >> shift;
  RP_UNROLL
  for (const int16_t factor : kOfBits) {
    power = (quarters & 1) != 0 ? fixed_product(power, factor) : power;
    quarters >>= 1;
  }
  const I16 half_sum = ((quarters == 0 ? power : I16{}) >> 1) + 16384;
  I16 result = 23130 + fixed_product(half_sum, -15420);
  RP_UNROLL
  for (int step = 0; step < 3; ++step) result += 4 * fixed_product(result, 8192 - fixed_product(half_sum, result));
  return result;
}

RP_INLINE I16 fixed_logistic(I16 x, int whole_bits) {
  const I16 twice = fixed_twice_logistic(x, whole_bits);
  const I16 upper = twice > 16383 ? INT16_MAX + I16{} : as<I16>(as<U16>(twice) << 1);
  return x == 0 ? 16384 + I16{} : x > 0 ? upper : INT16_MAX - upper;
}

RP_INLINE I16 fixed_tanh(I16 x, int whole_bits) {
  const I16 above = fixed_twice_logistic(x, whole_bits + 1) - 8192;
  const I16 magnitude = above > 8191 ? INT16_MAX + I16{} : as<I16>(as<U16>(above) << 2);
  return x == 0 ? I16{} : x > 0 ? magnitude : -magnitude;
}

}  // namespace rp::cpu::RP_TIER
