#include "primitives/fixed_point.h"

#include <algorithm>
#include <cmath>

namespace rp {
namespace {

constexpr int kFractionBits = 15;
constexpr int32_t kAlmostOne = INT16_MAX;

constexpr int32_t fixed(double value, int whole_bits = 0) {
  return static_cast<int32_t>(value * (1 << (kFractionBits - whole_bits)) + (value < 0 ? -0.5 : 0.5));
}

int32_t times(int32_t a, int32_t b) { return (a * b + (1 << (kFractionBits - 1))) >> kFractionBits; }
int32_t saturated(int32_t value) { return std::clamp<int32_t>(value, INT16_MIN, INT16_MAX); }
int32_t halved(int32_t value, int count) { return static_cast<int32_t>(rounding_shift(value, count)); }

// Of a negative number: a series about -1/8 for its last quarter, times a constant for each higher bit.
int32_t exponential(int32_t x, int whole_bits) {
  constexpr int32_t kAtCentre = fixed(0.8824969025845955);
  // Of -1/4, -1/2, -1 and so on. From -16 on it rounds to zero.
  constexpr int32_t kOfBits[] = {fixed(0.7788007830714049), fixed(0.6065306597126334),  fixed(0.36787944117144233),
                                 fixed(0.1353352832366127), fixed(0.01831563888873418), fixed(0.00033546262790251185)};
  const int32_t quarter = 1 << (kFractionBits - whole_bits - 2);
  const int32_t last = (x & (quarter - 1)) - quarter;
  const int32_t d = last * (1 << whole_bits) + fixed(0.125);
  const int32_t square = times(d, d);
  const int32_t tail = halved(times(halved(times(square, square), 2) + times(square, d), fixed(1.0 / 3)) + square, 1);
  int32_t result = saturated(kAtCentre + times(kAtCentre, d + tail));
  int32_t quarters = (last - x) / quarter;
  for (const int32_t factor : kOfBits) {
    if ((quarters & 1) != 0) result = times(result, factor);
    quarters >>= 1;
  }
  return quarters == 0 ? result : 0;
}

// 2 / (1 + x) with two whole bits, by three of Newton's steps.
int32_t twice_reciprocal(int32_t x) {
  const int32_t half_sum = (x + kAlmostOne + 1) / 2;
  int32_t result = fixed(48.0 / 17, 2) + times(half_sum, fixed(-32.0 / 17, 2));
  for (int step = 0; step < 3; ++step) result += 4 * times(result, fixed(1, 2) - times(half_sum, result));
  return result;
}

}  // namespace

FixedFactor::FixedFactor(double factor) {
  constexpr int64_t kOne = int64_t{1} << 31;
  mantissa_ = std::llround(std::frexp(std::min(factor, 0x1p30), &exponent_) * kOne);
  if (mantissa_ == kOne) {
    mantissa_ /= 2;
    ++exponent_;
  }
  if (exponent_ < -31) mantissa_ = exponent_ = 0;
}

int32_t fixed_logistic(int32_t x, int whole_bits) {
  if (x == 0) return fixed(0.5);
  const int32_t upper = saturated(2 * twice_reciprocal(exponential(-std::abs(x), whole_bits)));
  return x > 0 ? upper : kAlmostOne - upper;
}

int32_t fixed_tanh(int32_t x, int whole_bits) {
  if (x == 0) return 0;
  const int32_t magnitude = saturated(4 * (twice_reciprocal(exponential(-std::abs(x), whole_bits + 1)) - fixed(1, 2)));
  return x > 0 ? magnitude : -magnitude;
}

}  // namespace rp
