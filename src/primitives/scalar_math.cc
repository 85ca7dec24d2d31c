#include "primitives/scalar_math.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace rp {
namespace {

double floor_mod(double a, double b) {
  const double remainder = std::fmod(a, b);
  return remainder != 0 && (remainder < 0) != (b < 0) ? remainder + b : remainder;
}

int64_t wrapping_power(int64_t base, int64_t exponent) {
  uint64_t result = 1;
  for (auto square = static_cast<uint64_t>(base); exponent > 0; exponent >>= 1, square *= square) {
    if ((exponent & 1) != 0) result *= square;
  }
  return static_cast<int64_t>(result);
}

int64_t divide(Opcode op, int64_t a, int64_t b) {
  if (b == -1) return op == Opcode::kFloorMod ? 0 : static_cast<int64_t>(0 - static_cast<uint64_t>(a));
  const bool rounded_up = a % b != 0 && (a < 0) != (b < 0);
  if (op == Opcode::kFloorMod) return a % b + (rounded_up ? b : 0);
  return a / b - (op == Opcode::kFloorDiv && rounded_up ? 1 : 0);
}

// A formula's constants are floats, and may be infinite.
int64_t nearest_int64(double value) {
  return value >= 0x1p63 ? INT64_MAX : value > -0x1p63 ? static_cast<int64_t>(value) : INT64_MIN;
}

}  // namespace

Status undefined_result(const Expression& expression) {
  const auto is_power = [](const Term& term) { return term.op == Opcode::kPow; };
  return std::ranges::any_of(expression.terms, is_power)
             ? invalid_data("an integer is raised to a negative power; check the inputs, or compute in float")
             : invalid_data("integer division by zero; check the inputs");
}

bool defined_on_reals(Opcode op) { return op < Opcode::kAnd || op > Opcode::kShiftRight; }

bool defined_on_integers(Opcode op) {
  return (op < Opcode::kSqrt || op > Opcode::kHardSwish) && op != Opcode::kQuantize && op != Opcode::kPrelu &&
         op != Opcode::kAtan2;
}

double evaluate(const Term& term, double a, double b, double c) {
  constexpr double kSqrt2OverPi = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  switch (term.op) {
    case Opcode::kConstant: return term.value;
    case Opcode::kClamp: return term.range.apply(a);
    case Opcode::kQuantize: return std::isnan(a) ? 0 : term.range.apply(std::nearbyint(a / term.value)) * term.value;
    case Opcode::kAbs: return std::fabs(a);
    case Opcode::kNeg: return -a;
    case Opcode::kSign: return a > 0 ? 1 : a < 0 ? -1 : 0;
    case Opcode::kNot: return a == 0;
    case Opcode::kFloor: return std::floor(a);
    case Opcode::kCeil: return std::ceil(a);
    case Opcode::kRound: return std::nearbyint(a);
    case Opcode::kSqrt: return std::sqrt(a);
    case Opcode::kRsqrt: return 1 / std::sqrt(a);
    case Opcode::kExp: return std::exp(a);
    case Opcode::kLog: return std::log(a);
    case Opcode::kSin: return std::sin(a);
    case Opcode::kCos: return std::cos(a);
    case Opcode::kTanh: return std::tanh(a);
    case Opcode::kLogistic: return 1 / (1 + std::exp(-a));
    case Opcode::kErf: return std::erf(a);
    case Opcode::kElu: return a < 0 ? std::expm1(a) : a;
    case Opcode::kGelu: return 0.5 * a * std::erfc(-a / std::numbers::sqrt2);
    case Opcode::kGeluTanh: return 0.5 * a * (1 + std::tanh(kSqrt2OverPi * (a + 0.044715 * a * a * a)));
    case Opcode::kHardSwish: return a * Clamp{0, 6}.apply(a + 3) / 6;
    case Opcode::kAdd: return a + b;
    case Opcode::kSub: return a - b;
    case Opcode::kMul: return a * b;
    case Opcode::kDiv: return a / b;
    case Opcode::kFloorDiv: return std::floor(a / b);
    case Opcode::kFloorMod: return floor_mod(a, b);
    case Opcode::kMin: return a < b ? a : b;
    case Opcode::kMax: return a > b ? a : b;
    case Opcode::kPow: return std::pow(a, b);
    case Opcode::kSquaredDifference: return (a - b) * (a - b);
    case Opcode::kPrelu: return a < 0 ? a * b : a;
    case Opcode::kAtan2: return std::atan2(a, b);
    case Opcode::kEqual: return a == b;
    case Opcode::kNotEqual: return a != b;
    case Opcode::kLess: return a < b;
    case Opcode::kLessEqual: return a <= b;
    case Opcode::kSelect: return a != 0 ? b : c;
    default: return a;
  }
}

double evaluate_in_float32(const Term& term, double a, double b, double c) {
  const auto narrow = [](double value) { return static_cast<double>(static_cast<float>(value)); };
  // The quotient is rounded before its floor is taken, as it is in float arithmetic.
  if (term.op == Opcode::kFloorDiv) return evaluate({.op = Opcode::kFloor}, narrow(a / b), 0, 0);
  return narrow(evaluate(term, narrow(a), narrow(b), c));
}

int64_t evaluate(const Term& term, int64_t a, int64_t b, int64_t c, int bits, bool& undefined) {
  const auto ua = static_cast<uint64_t>(a);
  const auto ub = static_cast<uint64_t>(b);
  switch (term.op) {
    case Opcode::kConstant: return nearest_int64(term.value);
    case Opcode::kClamp: {
      const auto real = static_cast<double>(a);
      return term.range.apply(real) == real ? a : nearest_int64(term.range.apply(real));
    }
    case Opcode::kAbs: return static_cast<int64_t>(a < 0 ? 0 - ua : ua);
    case Opcode::kNeg: return static_cast<int64_t>(0 - ua);
    case Opcode::kSign: return a > 0 ? 1 : a < 0 ? -1 : 0;
    case Opcode::kNot: return a == 0;
    case Opcode::kAdd: return static_cast<int64_t>(ua + ub);
    case Opcode::kSub: return static_cast<int64_t>(ua - ub);
    case Opcode::kMul: return static_cast<int64_t>(ua * ub);
    case Opcode::kDiv:
    case Opcode::kFloorDiv:
    case Opcode::kFloorMod: undefined |= b == 0; return b == 0 ? 0 : divide(term.op, a, b);
    case Opcode::kMin: return std::min(a, b);
    case Opcode::kMax: return std::max(a, b);
    case Opcode::kPow: undefined |= b < 0; return wrapping_power(a, b);
    case Opcode::kSquaredDifference: return static_cast<int64_t>((ua - ub) * (ua - ub));
    case Opcode::kEqual: return a == b;
    case Opcode::kNotEqual: return a != b;
    case Opcode::kLess: return a < b;
    case Opcode::kLessEqual: return a <= b;
    case Opcode::kAnd: return a & b;
    case Opcode::kOr: return a | b;
    case Opcode::kXor: return a ^ b;
    case Opcode::kShiftLeft: return b < 0 || b >= bits ? 0 : static_cast<int64_t>(ua << b);
    case Opcode::kShiftRight: return a >> std::clamp<int64_t>(b, 0, bits - 1);
    case Opcode::kSelect: return a != 0 ? b : c;
    default: return a;
  }
}

}  // namespace rp
