// The formula that an elementwise step applies to each element.
#pragma once

#include <cstdint>
#include <vector>

#include "base/tensor.h"
#include "primitives/clamp.h"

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

constexpr int arity(Opcode op) {
  return op < Opcode::kClamp ? 0 : op < Opcode::kAdd ? 1 : op < Opcode::kSelect ? 2 : 3;
}

struct Term {
  Opcode op = Opcode::kInput;
  uint8_t a = 0;  // The positions of earlier terms.
  uint8_t b = 0;
  uint8_t c = 0;
  float value = 0;
  Clamp range;

  bool operator==(const Term&) const = default;
};

// The last term is the result. Each method appends a term, unless an equal one is there, and returns its position.
struct Expression {
  static constexpr size_t kMaxTerms = 32;
  static constexpr size_t kMaxInputs = 8;

  std::vector<Term> terms;

  int input(int index) { return add({.op = Opcode::kInput, .a = static_cast<uint8_t>(index)}); }
  int constant(float value) { return add({.op = Opcode::kConstant, .value = value}); }
  int apply(Opcode op, int a, int b = 0, int c = 0) {
    return add({.op = op, .a = static_cast<uint8_t>(a), .b = static_cast<uint8_t>(b), .c = static_cast<uint8_t>(c)});
  }
  int clamp(int a, Clamp range);
  // What storing `a` in a tensor of this quantised type and reading it back would give.
  int quantize(int a, const TensorType& type);
  int add(const Term& term);

  // The result is input 0: the step only converts.
  static Expression identity();
};

}  // namespace rp
