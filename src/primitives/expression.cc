#include "primitives/expression.h"

#include <algorithm>

namespace rp {

int Expression::add(const Term& term) {
  const auto found = std::ranges::find(terms, term);
  if (found != terms.end()) return static_cast<int>(found - terms.begin());
  terms.push_back(term);
  return static_cast<int>(terms.size()) - 1;
}

int Expression::clamp(int a, Clamp range) {
  return range.limits_anything() ? add({.op = Opcode::kClamp, .a = static_cast<uint8_t>(a), .range = range}) : a;
}

Term Expression::quantization(int a, const TensorType& type) {
  const IntegerRange stored = integer_range(type.data);
  const Clamp steps{static_cast<float>(stored.min - type.zero_point), static_cast<float>(stored.max - type.zero_point)};
  return {.op = Opcode::kQuantize, .a = static_cast<uint8_t>(a), .value = type.scale, .range = steps};
}

Expression Expression::with_input_first(size_t index) const {
  Expression moved = *this;
  for (Term& term : moved.terms) {
    if (term.op == Opcode::kInput && term.a <= index) term.a = term.a == index ? 0 : term.a + 1;
  }
  return moved;
}

Expression Expression::identity() {
  Expression expression;
  expression.input(0);
  return expression;
}

}  // namespace rp
