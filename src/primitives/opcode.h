#pragma once

#include <cstdint>

namespace rp {

// Comparisons and logic give 0 or 1. Grouped by the number of operands, which arity() relies on.
enum class Opcode : uint8_t {
  kInput,     // Input `a` of the step, as a real number if it is quantised.
  kConstant,  // `value`.

  kClamp,     // To `range`.
  kQuantize,  // To the nearest multiple of `value`, within `range` such steps of zero.
  kAbs,
  kNeg,
  kSign,
  kNot,
  kFloor,
  kCeil,
  kRound,  // Ties to even.
  kSqrt,
  kRsqrt,
  kExp,
  kLog,
  kSin,
  kCos,
  kTanh,
  kLogistic,
  kErf,
  kElu,
  kGelu,
  kGeluTanh,
  kHardSwish,

  kAdd,
  kSub,
  kMul,
  kDiv,  // Truncates integers.
  kFloorDiv,
  kFloorMod,
  kMin,
  kMax,
  kPow,
  kSquaredDifference,
  kPrelu,  // a < 0 ? a * b : a
  kAtan2,
  kEqual,
  kNotEqual,
  kLess,
  kLessEqual,
  kAnd,  // Bitwise, like the four that follow.
  kOr,
  kXor,
  kShiftLeft,
  kShiftRight,

  kSelect,  // a != 0 ? b : c
};
inline constexpr int kOpcodeCount = static_cast<int>(Opcode::kSelect) + 1;

constexpr int arity(Opcode op) {
  return op < Opcode::kClamp ? 0 : op < Opcode::kAdd ? 1 : op < Opcode::kSelect ? 2 : 3;
}

}  // namespace rp
