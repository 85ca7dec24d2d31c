// Applies an Expression to four floats at a time. Its terms are constants, so only their own code is compiled.

// GLSL leaves the arguments at the edges undefined, and allows sin and cos an error of 2^-11.

vec4 or_nan(bvec4 condition, vec4 x) { return choose(condition, vec4(NOT_A_NUMBER), x); }

vec4 with_sign(vec4 magnitude, vec4 x) { return floats_of4(bits_of4(magnitude) ^ (bits_of4(x) & 0x80000000u)); }

vec4 as_number(bvec4 condition) { return choose(condition, vec4(1.0), vec4(0.0)); }

// A comparison with NaN is false.
vec4 ordered(bvec4 condition, vec4 a, vec4 b) {
  return choose(is_nan(a), vec4(0.0), choose(is_nan(b), vec4(0.0), as_number(condition)));
}

vec4 exponential(vec4 x) {
  return choose(is_nan(x), x, choose(lessThan(vec4(88.7228), x), vec4(INFINITE), exp(max(x, vec4(-104.0)))));
}

vec4 logarithm(vec4 x) {
  vec4 y = choose(equal(x, vec4(0.0)), vec4(-INFINITE), choose(lessThan(x, vec4(INFINITE)), log(x), x));
  return or_nan(lessThan(x, vec4(0.0)), y);
}

vec4 logistic(vec4 x) { return 1.0 / (1.0 + exponential(-x)); }

vec4 hyperbolic_tangent(vec4 x) {
  vec4 s = x * x;
  vec4 near_zero = x + x * s * (-0.33333333 + s * (0.13333333 + s * (-0.05396825 + s * 0.02186949)));
  return choose(lessThan(s, vec4(0.0625)), near_zero, with_sign(1.0 - 2.0 / (exponential(2.0 * abs(x)) + 1.0), x));
}

// Of x plus so many quarter turns. Pi / 2 is taken away in three parts, the first two of which multiply exactly.
vec4 sine(vec4 x, int quarters) {
  vec4 turns = roundEven(x * 0.63661977);
  vec4 r = limit(x - turns * 1.5703125, -1e30, 1e30);
  r = limit(limit(r - turns * 4.8375129699707031e-4, -1e30, 1e30) - turns * 7.5497899548918822e-8, -1.0, 1.0);
  vec4 s = r * r;
  vec4 odd = r + r * s * (-0.16666667 + s * (8.3333333e-3 + s * (-1.9841270e-4 + s * 2.7557319e-6)));
  vec4 even = 1.0 + s * (-0.5 + s * (4.1666667e-2 + s * (-1.3888889e-3 + s * 2.4801587e-5)));
  uvec4 quadrant = unsigned4(to_ints(turns) + quarters);
  vec4 y = with_sign(choose(equal(quadrant & 1u, uvec4(0u)), odd, even), floats_of4(quadrant << 30u));
  return or_nan(equal(abs(x), vec4(INFINITE)), y);
}

// 1 - erf(|x|), by Abramowitz and Stegun's formula 7.1.26.
vec4 error_tail(vec4 x) {
  vec4 t = 1.0 / (1.0 + 0.3275911 * abs(x));
  return t * (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429)))) *
         exponential(-x * x);
}

vec4 error_function(vec4 x) {
  vec4 s = x * x;
  vec4 near_zero = x * (1.12837917 + s * (-0.37612639 + s * (0.11283792 - s * 0.02686617)));
  return choose(lessThan(s, vec4(0.0625)), near_zero, with_sign(1.0 - error_tail(x), x));
}

vec4 power(vec4 a, vec4 b) {
  vec4 y = exponential(b * logarithm(abs(a)));
  y = choose(equal(b, vec4(2.0)), a * a, choose(equal(b, vec4(0.0)), vec4(1.0), y));
  vec4 of_negative = or_nan(notEqual(floor(b), b), choose(equal(floor(b * 0.5) * 2.0, b), y, -y));
  return choose(lessThan(a, vec4(0.0)), of_negative, y);
}

// A GPU's quotient may be a few units off in the last place, which would put floor(6 / 3) at 1.
vec4 floor_divide(vec4 a, vec4 b) {
  vec4 nearest = roundEven(a / b);
  return choose(equal(nearest * b, a), nearest, floor(a / b));
}

vec4 angle(vec4 y, vec4 x) {
  vec4 larger = max(abs(x), abs(y));
  vec4 t = choose(equal(larger, vec4(0.0)), vec4(0.0), min(abs(x), abs(y)) / larger);
  bvec4 steep = lessThan(vec4(0.41421356), t);
  t = choose(steep, (t - 1.0) / (t + 1.0), t);
  vec4 s = t * t;
  vec4 a = t + t * s * (-0.33333333 + s * (0.2 + s * (-0.14285714 + s * (0.11111111 + s * (-0.0909091 + s * 0.066)))));
  a = choose(steep, a + 0.78539816, a);
  a = choose(lessThan(abs(x), abs(y)), 1.57079633 - a, a);
  return with_sign(choose(lessThan(signed4(bits_of4(x)), ivec4(0)), 3.14159265 - a, a), y);
}

// `term` holds a value, and a range.
vec4 count_steps(vec4 a, vec4 term) {
  return limit(roundEven(choose(is_nan(a), vec4(0.0), a) / term.x), term.y, term.z);
}

vec4 round_to_steps(vec4 a, vec4 term) { return count_steps(a, term) * term.x; }

vec4 apply(int op, vec4 term, vec4 a, vec4 b, vec4 c) {
  vec4 zero = vec4(0.0);
  if (IS_OP(kConstant)) return vec4(term.x);
  if (IS_OP(kClamp)) return limit(a, term.y, term.z);
  if (IS_OP(kQuantize)) return round_to_steps(a, term);
  if (IS_OP(kAbs)) return abs(a);
  if (IS_OP(kNeg)) return -a;
  if (IS_OP(kSign)) return ordered(lessThan(zero, a), a, a) - ordered(lessThan(a, zero), a, a);
  if (IS_OP(kNot)) return ordered(equal(a, zero), a, a);
  if (IS_OP(kFloor)) return floor(a);
  if (IS_OP(kCeil)) return ceil(a);
  if (IS_OP(kRound)) return roundEven(a);
  if (IS_OP(kSqrt)) return or_nan(lessThan(a, zero), sqrt(a));
  if (IS_OP(kRsqrt)) return or_nan(lessThan(a, zero), choose(equal(a, zero), with_sign(vec4(INFINITE), a), inversesqrt(a)));
  if (IS_OP(kExp)) return exponential(a);
  if (IS_OP(kLog)) return logarithm(a);
  if (IS_OP(kSin) || IS_OP(kCos)) return sine(a, op == kCos ? 1 : 0);
  if (IS_OP(kTanh)) return hyperbolic_tangent(a);
  if (IS_OP(kLogistic)) return logistic(a);
  if (IS_OP(kErf)) return error_function(a);
  if (IS_OP(kElu)) return choose(lessThan(a, zero), exponential(a) - 1.0, a);
  if (IS_OP(kGelu)) {
    vec4 tail = 0.5 * error_tail(a * 0.70710678);
    return a * choose(lessThan(a, zero), tail, 1.0 - tail);
  }
  if (IS_OP(kGeluTanh)) return a * logistic(a * (1.59576912 + 0.07135482 * a * a));
  if (IS_OP(kHardSwish)) return a * (limit(a + 3.0, 0.0, 6.0) * (1.0 / 6.0));
  if (IS_OP(kAdd)) return a + b;
  if (IS_OP(kSub)) return a - b;
  if (IS_OP(kMul)) return a * b;
  if (IS_OP(kDiv)) return a / b;
  if (IS_OP(kFloorDiv)) return floor_divide(a, b);
  if (IS_OP(kFloorMod)) return a - floor_divide(a, b) * b;
  if (IS_OP(kMin)) return choose(lessThan(a, b), a, b);
  if (IS_OP(kMax)) return choose(lessThan(b, a), a, b);
  if (IS_OP(kPow)) return power(a, b);
  if (IS_OP(kSquaredDifference)) return (a - b) * (a - b);
  if (IS_OP(kPrelu)) return choose(lessThan(a, zero), a * b, a);
  if (IS_OP(kAtan2)) return angle(a, b);
  if (IS_OP(kEqual)) return ordered(equal(a, b), a, b);
  if (IS_OP(kNotEqual)) return 1.0 - ordered(equal(a, b), a, b);
  if (IS_OP(kLess)) return ordered(lessThan(a, b), a, b);
  if (IS_OP(kLessEqual)) return ordered(lessThanEqual(a, b), a, b);
  return choose(equal(a, zero), c, b);
}

#define APPLY_TERM(t, code)                                                                                    \
  values[t] = TERM_OP(code) == kInput ? inputs[TERM_A(code) & 7]                                               \
                                      : apply(TERM_OP(code), floats_of4(unsigned4(TERM(t))), values[TERM_A(code)], \
                                              values[TERM_B(code)], values[TERM_C(code)]);

vec4 evaluate_term(vec4 inputs[8], int wanted) {
  vec4 values[TERM_COUNT + 1];
  values[0] = vec4(0.0);
  FOR_EACH_TERM(APPLY_TERM)
  return values[wanted];
}

vec4 evaluate(vec4 inputs[8]) { return evaluate_term(inputs, max(TERM_COUNT - 1, 0)); }
