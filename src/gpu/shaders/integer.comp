// An integer formula over broadcast inputs. A thread does one element.
#include "tensor.glsl"
#include "terms.glsl"
#include "int64.glsl"
#include "broadcast.glsl"

uvec2 as_number(bool condition) { return uvec2(condition ? 1u : 0u, 0u); }

uvec2 divide(int op, uvec2 a, uvec2 b) {
  if (is_zero64(b)) {
    report(b, 0);
    return b;
  }
  uvec2 quotient = divide64(a, b);
  if (op != kDiv && is_negative64(a ^ b) && !equal64(multiply64(quotient, b), a)) {
    quotient = subtract64(quotient, uvec2(1u, 0u));
  }
  return op == kFloorMod ? subtract64(a, multiply64(quotient, b)) : quotient;
}

uvec2 power(uvec2 a, uvec2 b) {
  uvec2 result = uvec2(1u, 0u);
  if (is_negative64(b)) {
    report(b, 0);
    return result;
  }
  for (; !is_zero64(b); b = shift_right64(b, 1u)) {
    if ((b.x & 1u) != 0u) result = multiply64(result, a);
    a = multiply64(a, a);
  }
  return result;
}

// `term` holds a value, or both ends of a range.
uvec2 apply(int op, uvec4 term, uvec2 a, uvec2 b, uvec2 c) {
  int bits = 8 * BYTES(OUTPUT);
  if (IS_OP(kConstant)) return term.xy;
  if (IS_OP(kClamp)) return min64(max64(a, term.xy), term.zw);
  if (IS_OP(kAbs)) return abs64(a);
  if (IS_OP(kNeg)) return negate64(a);
  if (IS_OP(kSign)) return is_negative64(a) ? uvec2(0xffffffffu) : as_number(!is_zero64(a));
  if (IS_OP(kNot)) return as_number(is_zero64(a));
  if (IS_OP(kAdd)) return add64(a, b);
  if (IS_OP(kSub)) return subtract64(a, b);
  if (IS_OP(kMul)) return multiply64(a, b);
  if (IS_OP(kDiv) || IS_OP(kFloorDiv) || IS_OP(kFloorMod)) return divide(op, a, b);
  if (IS_OP(kMin)) return min64(a, b);
  if (IS_OP(kMax)) return max64(a, b);
  if (IS_OP(kPow)) return power(a, b);
  if (IS_OP(kSquaredDifference)) return multiply64(subtract64(a, b), subtract64(a, b));
  if (IS_OP(kEqual)) return as_number(equal64(a, b));
  if (IS_OP(kNotEqual)) return as_number(!equal64(a, b));
  if (IS_OP(kLess)) return as_number(less64(a, b));
  if (IS_OP(kLessEqual)) return as_number(!less64(b, a));
  if (IS_OP(kAnd)) return a & b;
  if (IS_OP(kOr)) return a | b;
  if (IS_OP(kXor)) return a ^ b;
  if (IS_OP(kShiftLeft)) return is_index(b, bits) ? shift_left64(a, b.x) : uvec2(0u);
  if (IS_OP(kShiftRight)) return shift_right64(a, is_index(b, bits) ? b.x : is_negative64(b) ? 0u : uint(bits - 1));
  if (IS_OP(kSelect)) return is_zero64(a) ? c : b;
  return a;
}

#define LOAD_INPUT(i, t) inputs[i] = load_integer(t, row_start(i, row) + (REPEATS(i) ? 0 : column));
#define APPLY_TERM(t, code)                                                                        \
  values[t] = TERM_OP(code) == kInput ? inputs[TERM_A(code) & 7]                                   \
                                      : apply(TERM_OP(code), unsigned4(TERM(t)), values[TERM_A(code)], \
                                              values[TERM_B(code)], values[TERM_C(code)]);

void main() {
  int row = THREAD_ID / ROW_LENGTH;
  int column = THREAD_ID - row * ROW_LENGTH;
  if (row >= ROWS) return;
  uvec2 inputs[8];
  FOR_EACH_INPUT(LOAD_INPUT)
  uvec2 values[TERM_COUNT + 1];
  values[0] = uvec2(0u);
  FOR_EACH_TERM(APPLY_TERM)
  store_integer(OUTPUT, THREAD_ID, values[max(TERM_COUNT - 1, 0)]);
}
