#pragma once

#include <algorithm>
#include <cstdint>

namespace rp {

// TensorFlow Lite's integer arithmetic, to the last bit. Only the integer LSTM needs it: its roundings feed back.

// value / 2^shift, with ties away from zero.
inline int64_t rounding_shift(int64_t value, int shift) {
  return shift == 0 ? value : (value + (int64_t{1} << (shift - 1)) - (value < 0 ? 1 : 0)) >> shift;
}

inline int16_t saturated_short(int64_t value) {
  return static_cast<int16_t>(std::clamp<int64_t>(value, INT16_MIN, INT16_MAX));
}

// A positive real factor as 31 bits and an exponent. The product is rounded twice.
class FixedFactor {
 public:
  explicit FixedFactor(double factor = 0);
  int64_t times(int32_t value) const {
    const int64_t raised =
        exponent_ <= 0 ? value : std::clamp<int64_t>(value * (int64_t{1} << exponent_), INT32_MIN, INT32_MAX);
    return rounding_shift((raised * mantissa_ + (int64_t{1} << 30)) >> 31, std::max(-exponent_, 0));
  }

 private:
  int64_t mantissa_ = 0;
  int exponent_ = 0;
};

// Each gives 15 bits after the point. `x` has 16 bits, `whole_bits` of them between the sign and the point: 0 to 6.
int32_t fixed_logistic(int32_t x, int whole_bits);
int32_t fixed_tanh(int32_t x, int whole_bits);

}  // namespace rp
