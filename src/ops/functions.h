// Functions that have no opcode, as formulas of their inputs. They keep their precision near 0 and at large arguments.
#pragma once

#include "ops/formula.h"

namespace rp::ops::functions {

Symbol reciprocal(const Symbol* x);
Symbol log1p(const Symbol* x);
Symbol expm1(const Symbol* x);
Symbol tan(const Symbol* x);
Symbol asin(const Symbol* x);
Symbol acos(const Symbol* x);
Symbol atan(const Symbol* x);
Symbol sinh(const Symbol* x);
Symbol cosh(const Symbol* x);
Symbol asinh(const Symbol* x);
Symbol acosh(const Symbol* x);
Symbol atanh(const Symbol* x);
Symbol erfc(const Symbol* x);  // To within the rounding error of 1.
Symbol softplus(const Symbol* x);
Symbol softsign(const Symbol* x);
Symbol selu(const Symbol* x);
Symbol invert_bits(const Symbol* x);
Symbol plus_one(const Symbol* x);
Symbol half_square(const Symbol* x);

Symbol is_nan(const Symbol* x);
Symbol is_infinite(const Symbol* x);
Symbol is_finite(const Symbol* x);

Symbol clip(const Symbol* x);            // Then the least and the most.
Symbol remainder(const Symbol* x);       // With the sign of the dividend.
Symbol divide_or_zero(const Symbol* x);  // 0 where the second input is.
Symbol multiply_or_zero(const Symbol* x);
Symbol x_log_y(const Symbol* x);  // 0 where the first input is.
Symbol x_over_y(const Symbol* x);

// Each takes the incoming gradient, then the function's input, except where it says "output": those take it first.
Symbol relu_gradient(const Symbol* x);
Symbol relu6_gradient(const Symbol* x);
Symbol softplus_gradient(const Symbol* x);
Symbol elu_gradient(const Symbol* x);  // The gradient, then the output.
Symbol logistic_output_gradient(const Symbol* x);
Symbol tanh_output_gradient(const Symbol* x);
Symbol sqrt_output_gradient(const Symbol* x);
Symbol rsqrt_output_gradient(const Symbol* x);

}  // namespace rp::ops::functions
