// Elementwise steps written as arithmetic.
#pragma once

#include "base/function_ref.h"
#include "graph/builder.h"
#include "graph/op.h"
#include "primitives/expression.h"

namespace rp::ops {

// A term of an Expression, or a number that becomes one when it meets a term.
class Symbol {
 public:
  Symbol(double number = 0) : number_(static_cast<float>(number)) {}  // NOLINT(google-explicit-constructor)
  Symbol(Expression& expression, int term) : expression_(&expression), term_(term) {}

  // At least one operand is a term.
  friend Symbol apply(Opcode op, Symbol a, Symbol b, Symbol c);

 private:
  Expression* expression_ = nullptr;
  int term_ = 0;
  float number_ = 0;
};

Symbol apply(Opcode op, Symbol a, Symbol b = {}, Symbol c = {});
inline Symbol operator-(Symbol a) { return apply(Opcode::kNeg, a); }
inline Symbol operator+(Symbol a, Symbol b) { return apply(Opcode::kAdd, a, b); }
inline Symbol operator-(Symbol a, Symbol b) { return apply(Opcode::kSub, a, b); }
inline Symbol operator*(Symbol a, Symbol b) { return apply(Opcode::kMul, a, b); }
inline Symbol operator/(Symbol a, Symbol b) { return apply(Opcode::kDiv, a, b); }
inline Symbol less(Symbol a, Symbol b) { return apply(Opcode::kLess, a, b); }
inline Symbol at_most(Symbol a, Symbol b) { return apply(Opcode::kLessEqual, a, b); }
inline Symbol equal(Symbol a, Symbol b) { return apply(Opcode::kEqual, a, b); }
inline Symbol smaller(Symbol a, Symbol b) { return apply(Opcode::kMin, a, b); }
inline Symbol larger(Symbol a, Symbol b) { return apply(Opcode::kMax, a, b); }
inline Symbol choose(Symbol test, Symbol a, Symbol b) { return apply(Opcode::kSelect, test, a, b); }

// `write` gets a symbol for each input, and builds the result last. An unknown `type` is that of the first input.
Operand* compute(Builder& b, std::vector<Operand*> inputs, FunctionRef<Symbol(const Symbol* x)> write,
                 DataType type = DataType::kUnknown);

// An operator that is one formula of its inputs, which broadcast.
struct Formula : TensorOpOf<Formula> {
  static constexpr OpTraits kTraits{.max_inputs = OpTraits::kMany};
  using Function = Symbol (*)(const Symbol* x);
  Function function;
  DataType type;

  explicit Formula(Function formula, DataType result = DataType::kUnknown) : function(formula), type(result) {}
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
