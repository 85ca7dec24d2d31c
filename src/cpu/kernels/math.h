// Elementary functions on vectors, within a few units in the last place. NaN passes through.
#pragma once

#include "cpu/kernels/kernels.h"

namespace rp::cpu::RP_TIER {

inline constexpr float kInfinity = __builtin_inff();
// ln 2 in two parts; a multiple of the first by an exponent is exact.
inline constexpr float kLn2High = 0.693359375F;
inline constexpr float kLn2Low = -2.12194440e-4F;

template <class... Floats>
RP_INLINE F32 polynomial(F32 x, float lowest, Floats... higher) {
  if constexpr (sizeof...(higher) == 0) {
    return splat(lowest);
  } else {
    return fma(polynomial(x, higher...), x, splat(lowest));
  }
}

// exp(x) = (1 + fraction) * 2^exponent.
struct ExpParts {
  F32 fraction;
  F32 exponent;
};

// The polynomial is a minimax fit on [-ln 2 / 2, ln 2 / 2].
RP_INLINE ExpParts exp_parts(F32 x) {
  constexpr float kRounder = 0x1.8p23F;
  const F32 n = fma(x, splat(1.44269504F), splat(kRounder)) - kRounder;
  const F32 r = fma(n, splat(-kLn2Low), fma(n, splat(-kLn2High), x));
  return {fma(polynomial(r, 0.499992281F, 0.166671157F, 0.0418905504F, 0.00831247773F), r * r, r), n};
}

RP_INLINE F32 exp(F32 x) {
  const ExpParts parts = exp_parts(clamp(x, splat(-104.0F), splat(89.0F)));
  return times_power_of_two(parts.fraction + 1.0F, parts.exponent);
}

RP_INLINE F32 expm1_of_negative(F32 x) {
  const ExpParts parts = exp_parts(max(splat(-20.0F), x));
  const F32 power = times_power_of_two(splat(1.0F), parts.exponent);
  return fma(parts.fraction, power, power - 1.0F);
}

RP_INLINE F32 with_sign_of(F32 magnitude, F32 x) {
  return as<F32>(as<U32>(abs(magnitude)) | (as<U32>(x) & 0x80000000U));
}

RP_INLINE F32 logistic(F32 x) { return 1.0F / (1.0F + exp(-x)); }
RP_INLINE F32 swish(F32 x) { return x / (1.0F + exp(-x)); }

RP_INLINE F32 tanh(F32 x) {
  const F32 e = expm1_of_negative(abs(x) * -2.0F);
  return with_sign_of(e / (e + 2.0F), x);
}

// x = m * 2^e with m near 1, and ln m = 2 atanh((m - 1) / (m + 1)).
RP_INLINE F32 log(F32 x) {
  constexpr uint32_t kSqrtHalf = 0x3f3504f3;
  const I32 exponent = as<I32>(as<U32>(x) - kSqrtHalf) >> 23;
  const auto m = as<F32>(as<U32>(x) - (as<U32>(exponent) << 23));
  const F32 s = (m - 1.0F) / (m + 1.0F);
  const F32 e = to_float(exponent);
  const F32 series = polynomial(s * s, 2.0F, 2.0F / 3, 2.0F / 5, 2.0F / 7, 2.0F / 9);
  const F32 result = fma(e, splat(kLn2High), fma(s, series, e * kLn2Low));
  const F32 special = x == 0 ? splat(-kInfinity) : x > 0 ? x : splat(__builtin_nanf(""));
  return (x > 0) & (x < kInfinity) ? result : special;
}

// erfc(|x|), within 2e-7: formula 7.1.26 of Abramowitz and Stegun.
RP_INLINE F32 erfc_of_magnitude(F32 x) {
  const F32 t = 1.0F / fma(abs(x), splat(0.3275911F), splat(1.0F));
  return polynomial(t, 0.254829592F, -0.284496736F, 1.421413741F, -1.453152027F, 1.061405429F) * t * exp(-x * x);
}

RP_INLINE F32 gelu(F32 x) {
  const F32 tail = erfc_of_magnitude(x * 0.70710678F) * 0.5F;
  return x * (x < 0 ? tail : 1.0F - tail);
}

// 0.5 * (1 + tanh(y)) is the logistic of 2y.
RP_INLINE F32 gelu_tanh(F32 x) { return x / (1.0F + exp(x * polynomial(x * x, -1.59576912F, -0.0713548163F))); }

}  // namespace rp::cpu::RP_TIER
