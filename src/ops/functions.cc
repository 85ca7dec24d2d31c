#include "ops/functions.h"

#include <cmath>

namespace rp::ops::functions {
namespace {

Symbol magnitude(Symbol x) { return apply(Opcode::kAbs, x); }
Symbol root(Symbol x) { return apply(Opcode::kSqrt, x); }
Symbol exponential(Symbol x) { return apply(Opcode::kExp, x); }
Symbol logarithm(Symbol x) { return apply(Opcode::kLog, x); }

// The quotient undoes the rounding of the sum.
Symbol log_of_one_plus(Symbol x) {
  const Symbol sum = x + 1;
  return choose(equal(sum, 1), x, choose(less(1, magnitude(x)), logarithm(sum), logarithm(sum) * (x / (sum - 1))));
}

// Beyond this, 1 is lost beside a float64's square, and before it no float32's square overflows.
constexpr double kHuge = 1e9;

}  // namespace

Symbol reciprocal(const Symbol* x) { return 1 / x[0]; }
Symbol log1p(const Symbol* x) { return log_of_one_plus(x[0]); }
Symbol expm1(const Symbol* x) { return apply(Opcode::kTanh, x[0] * 0.5) * (exponential(x[0]) + 1); }
Symbol tan(const Symbol* x) { return apply(Opcode::kSin, x[0]) / apply(Opcode::kCos, x[0]); }
Symbol asin(const Symbol* x) { return apply(Opcode::kAtan2, x[0], root((1 - x[0]) * (1 + x[0]))); }
Symbol acos(const Symbol* x) { return apply(Opcode::kAtan2, root((1 - x[0]) * (1 + x[0])), x[0]); }
Symbol atan(const Symbol* x) { return apply(Opcode::kAtan2, x[0], 1); }
Symbol cosh(const Symbol* x) { return (exponential(x[0]) + exponential(-x[0])) * 0.5; }
Symbol sinh(const Symbol* x) { return apply(Opcode::kTanh, x[0]) * cosh(x); }

Symbol asinh(const Symbol* x) {
  const Symbol size = magnitude(x[0]);
  const Symbol excess = choose(less(size, kHuge), size * size / (root(size * size + 1) + 1), size);
  return apply(Opcode::kSign, x[0]) * log_of_one_plus(size + excess);
}

Symbol acosh(const Symbol* x) { return log_of_one_plus(x[0] - 1 + root(x[0] - 1) * root(x[0] + 1)); }
Symbol atanh(const Symbol* x) { return log_of_one_plus(2 * x[0] / (1 - x[0])) * 0.5; }
Symbol erfc(const Symbol* x) { return 1 - apply(Opcode::kErf, x[0]); }
Symbol softplus(const Symbol* x) { return larger(x[0], 0) + log_of_one_plus(exponential(-magnitude(x[0]))); }
Symbol softsign(const Symbol* x) { return x[0] / (magnitude(x[0]) + 1); }

Symbol selu(const Symbol* x) {
  constexpr double kScale = 1.0507009873554805;
  constexpr double kAlpha = 1.6732632423543772;
  return apply(Opcode::kPrelu, apply(Opcode::kElu, x[0]), kAlpha) * kScale;
}

Symbol invert_bits(const Symbol* x) { return -1 - x[0]; }
Symbol plus_one(const Symbol* x) { return x[0] + 1; }
Symbol half_square(const Symbol* x) { return x[0] * x[0] * 0.5; }

Symbol is_nan(const Symbol* x) { return apply(Opcode::kNotEqual, x[0], x[0]); }
Symbol is_infinite(const Symbol* x) { return equal(magnitude(x[0]), HUGE_VAL); }
Symbol is_finite(const Symbol* x) { return less(magnitude(x[0]), HUGE_VAL); }

Symbol clip(const Symbol* x) { return larger(smaller(x[0], x[2]), x[1]); }

Symbol remainder(const Symbol* x) {
  return apply(Opcode::kSign, x[0]) * apply(Opcode::kFloorMod, magnitude(x[0]), magnitude(x[1]));
}

Symbol divide_or_zero(const Symbol* x) { return choose(x[1], x[0] / x[1], 0); }
Symbol multiply_or_zero(const Symbol* x) { return choose(x[1], x[0] * x[1], 0); }
Symbol x_log_y(const Symbol* x) { return choose(x[0], x[0] * logarithm(x[1]), 0); }
Symbol x_over_y(const Symbol* x) { return choose(x[0], x[0] / x[1], 0); }

Symbol relu_gradient(const Symbol* x) { return choose(less(0, x[1]), x[0], 0); }
Symbol relu6_gradient(const Symbol* x) { return choose(less(x[1], 6), relu_gradient(x), 0); }
Symbol softplus_gradient(const Symbol* x) { return x[0] * apply(Opcode::kLogistic, x[1]); }
Symbol elu_gradient(const Symbol* x) { return x[0] * smaller(x[1] + 1, 1); }
Symbol logistic_output_gradient(const Symbol* x) { return x[1] * x[0] * (1 - x[0]); }
Symbol tanh_output_gradient(const Symbol* x) { return x[1] * (1 - x[0] * x[0]); }
Symbol sqrt_output_gradient(const Symbol* x) { return x[1] * 0.5 / x[0]; }
Symbol rsqrt_output_gradient(const Symbol* x) { return x[1] * -0.5 * x[0] * x[0] * x[0]; }

}  // namespace rp::ops::functions
