#pragma once

#include <limits>

namespace rp {

// A fused activation, in real numbers.
struct Clamp {
  float min = -std::numeric_limits<float>::infinity();
  float max = std::numeric_limits<float>::infinity();

  bool limits_anything() const { return *this != Clamp{}; }
  // NaN passes through.
  double apply(double value) const { return value < min ? min : value > max ? max : value; }

  bool operator==(const Clamp&) const = default;
};

}  // namespace rp
