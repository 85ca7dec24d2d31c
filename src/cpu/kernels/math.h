// Elementary functions on vectors, within a few units in the last place. NaN passes through.
#pragma once

#include "cpu/kernels/kernels.h"

namespace rp::cpu::RP_TIER {

inline constexpr float kInfinity = __builtin_inff();
inline constexpr float kLog2E = 1.44269504F;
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

RP_INLINE F32 quotient(F32 a, F32 b) {
#if defined(RP_NEON) && !defined(__aarch64__)
  return a * reciprocal(b);  // ARMv7 divides one lane at a time.
#else
  return a / b;
#endif
}

// exp(x) = (1 + fraction) * 2^exponent.
struct ExpParts {
  F32 fraction;
  F32 exponent;
};

// The polynomial is a minimax fit on [-ln 2 / 2, ln 2 / 2].
RP_INLINE ExpParts exp_parts(F32 x) {
  constexpr float kRounder = 0x1.8p23F;
  const F32 n = fma(x, splat(kLog2E), splat(kRounder)) - kRounder;
  const F32 r = fma(n, splat(-kLn2Low), fma(n, splat(-kLn2High), x));
  return {fma(polynomial(r, 0.499992281F, 0.166671157F, 0.0418905504F, 0.00831247773F), r * r, r), n};
}

RP_INLINE F32 exp(F32 x) {
  const ExpParts parts = exp_parts(clamp(x, splat(-104.0F), splat(89.0F)));
  return times_power_of_two(parts.fraction + 1.0F, parts.exponent);
}

// In half the operations of exp(), where an error of |t| units in the last place doesn't matter. The polynomial is a
// minimax fit on [0, 1].
RP_INLINE F32 quick_exp2(F32 t) {
  const auto power = [](F32 f) RP_LAMBDA {
    return polynomial(f, 1.0F, 0.693151295F, 0.240164444F, 0.0557999127F, 0.00901702978F, 0.00186713052F);
  };
#if defined(RP_TIER_avx512)
  return times_power_of_two(power(fraction_of(t)), t);  // Which takes the floor of `t`.
#else
  t = clamp(t, splat(-127.0F), splat(128.0F));  // The exponents of zero and of infinity.
  const F32 whole = floor(t);
  return power(t - whole) * as<F32>(as<U32>(whole + (0x1p23F + 127)) << 23);
#endif
}

RP_INLINE F32 expm1_of_negative(F32 x) {
  const ExpParts parts = exp_parts(max(splat(-20.0F), x));
  const F32 power = times_power_of_two(splat(1.0F), parts.exponent);
  return fma(parts.fraction, power, power - 1.0F);
}

RP_INLINE F32 with_sign_of(F32 magnitude, F32 x) {
  return as<F32>(as<U32>(abs(magnitude)) | (as<U32>(x) & 0x80000000U));
}

RP_INLINE F32 logistic(F32 x) { return quotient(splat(1.0F), 1.0F + quick_exp2(x * -kLog2E)); }
RP_INLINE F32 swish(F32 x) { return quotient(x, 1.0F + quick_exp2(x * -kLog2E)); }

// A minimax fit on [-8, 8], which has passed 1 by 9.
RP_INLINE F32 tanh(F32 x) {
  x = clamp(x, splat(-9.0F), splat(9.0F));
  const F32 above = polynomial(x * x, 1.0F, 0.134444967F, 0.00357159739F, 2.18946498e-5F, 1.52304001e-8F);
  const F32 below = polynomial(x * x, 1.0F, 0.467778236F, 0.0261644404F, 0.000341129082F, 8.52243943e-7F);
  return clamp(quotient(x * above, below), splat(-1.0F), splat(1.0F));
}

// x = m * 2^e with m near 1, and ln m = 2 atanh((m - 1) / (m + 1)).
RP_INLINE F32 log(F32 x) {
  constexpr uint32_t kSqrtHalf = 0x3f3504f3;
  const I32 exponent = as<I32>(as<U32>(x) - kSqrtHalf) >> 23;
  const auto m = as<F32>(as<U32>(x) - (as<U32>(exponent) << 23));
  const F32 s = quotient(m - 1.0F, m + 1.0F);
  const F32 e = to_float(exponent);
  const F32 series = polynomial(s * s, 2.0F, 2.0F / 3, 2.0F / 5, 2.0F / 7, 2.0F / 9);
  const F32 result = fma(e, splat(kLn2High), fma(s, series, e * kLn2Low));
  const F32 special = x == 0 ? splat(-kInfinity) : x > 0 ? x : splat(__builtin_nanf(""));
  return ((x > 0) & (x < kInfinity)) ? result : special;
}

// Replaces each lane that is not `good` by `exact(lane)`.
template <class Exact>
RP_INLINE F32 mend(F32 values, I32 good, Exact exact) {
  if (all_of(good)) [[likely]] {
    return values;
  }
  for (int i = 0; i < kLanes; ++i) {
    if (good[i] == 0) values[i] = exact(i);
  }
  return values;
}

// x = k * pi / 2 + r, where k is even for the sine and odd for the cosine. Pi is in four parts, whose multiples are
// exact up to the limit; the C library takes what lies beyond. The polynomial is a minimax fit on [-pi / 2, pi / 2].
template <bool kCosine>
RP_INLINE F32 sine(F32 x) {
  constexpr float kLimit = 30000;
  constexpr float kRounder = 0x1.8p23F;
  const F32 turns =
      kCosine ? fma(x, splat(0.318309886F), splat(0.5F)) + kRounder : fma(x, splat(0.318309886F), splat(kRounder));
  const F32 k = kCosine ? 0.5F - (turns - kRounder) : kRounder - turns;
  F32 r = fma(k, splat(9.670257568359375e-4F), fma(k, splat(3.140625F), x));
  r = fma(k, splat(1.2154201256553421e-10F), fma(k, splat(6.2771141529083252e-7F), r));
  const F32 square = r * r;
  r = as<F32>(as<U32>(r) ^ as<U32>(turns) << 31);
  const F32 series = polynomial(square, -0.166666597F, 0.00833305996F, -0.000198090871F, 2.60457955e-06F);
  return mend(fma(r * square, series, r), abs(x) <= kLimit,
              [x](int i) { return kCosine ? __builtin_cosf(x[i]) : __builtin_sinf(x[i]); });
}

// The error grows with the result's logarithm, so the C library takes far results, and bases that have no logarithm.
RP_INLINE F32 pow(F32 base, F32 exponent) {
  constexpr float kLimit = 12;
  const F32 logarithm = exponent * log(base);
  return mend(exp(logarithm), abs(logarithm) <= kLimit, [=](int i) { return __builtin_powf(base[i], exponent[i]); });
}

// The smaller side over the larger, or past tan(pi / 8) its difference from 1 over its sum, where Taylor's series does.
RP_INLINE F32 atan2(F32 y, F32 x) {
  constexpr float kPi = 3.14159265F;
  const F32 small = min(abs(x), abs(y));
  const F32 large = max(abs(x), abs(y));
  const I32 steep = small > large * 0.414213562F;
  const F32 t = (steep ? small - large : small) / (steep ? small + large : large);
  const F32 series = polynomial(t * t, -1.0F / 3, 1.0F / 5, -1.0F / 7, 1.0F / 9, -1.0F / 11, 1.0F / 13, -1.0F / 15);
  F32 angle = fma(t * t * t, series, t) + (steep ? splat(kPi / 4) : F32{});
  angle = abs(y) > abs(x) ? kPi / 2 - angle : angle;
  const I32 plain = (abs(x) + abs(y) < kInfinity) & (large > 0x1p-100F);
  return mend(with_sign_of(x < 0 ? kPi - angle : angle, y), plain, [=](int i) { return __builtin_atan2f(y[i], x[i]); });
}

// The normal distribution is within 2e-7, by a minimax fit on [-5.4, 5.4] that has passed 1 by 6.
RP_INLINE F32 gelu(F32 x) {
  const F32 t = clamp(x, splat(-6.0F), splat(6.0F));
  const F32 above =
      polynomial(t * t, 0.398942232F, 0.0333722755F, 0.00465085451F, 0.00016432222F, 6.36002687e-6F, 2.33867219e-8F);
  const F32 below =
      polynomial(t * t, 1.0F, 0.250317991F, 0.0283787157F, 0.00185898447F, 7.24003694e-5F, 1.21659116e-6F);
  return x * clamp(fma(t, quotient(above, below), splat(0.5F)), F32{}, splat(1.0F));
}

// 0.5 * (1 + tanh(y)) is the logistic of 2y.
RP_INLINE F32 gelu_tanh(F32 x) {
  return quotient(x, 1.0F + quick_exp2(x * polynomial(x * x, -1.59576912F * kLog2E, -0.0713548163F * kLog2E)));
}

}  // namespace rp::cpu::RP_TIER
