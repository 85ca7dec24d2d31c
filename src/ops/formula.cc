#include "ops/formula.h"

#include <algorithm>

#include "graph/lowering.h"
#include "primitives/elementwise.h"

namespace rp::ops {

Symbol apply(Opcode op, Symbol a, Symbol b, Symbol c) {
  Expression& e = *(a.expression_ != nullptr   ? a.expression_
                    : b.expression_ != nullptr ? b.expression_
                                               : c.expression_);
  const Symbol operands[] = {a, b, c};
  int terms[3] = {};
  for (int i = 0; i < arity(op); ++i) {
    terms[i] = operands[i].expression_ != nullptr ? operands[i].term_ : e.constant(operands[i].number_);
  }
  return {e, e.apply(op, terms[0], terms[1], terms[2])};
}

Operand* compute(Builder& b, std::vector<Operand*> inputs, FunctionRef<Symbol(const Symbol* x)> write, DataType type) {
  Expression e;
  Symbol symbols[Expression::kMaxInputs];
  // A model that gives too few inputs gets the last one again, not a crash.
  for (size_t i = 0; i < Expression::kMaxInputs; ++i) {
    symbols[i] = {e, e.input(static_cast<int>(std::min(i, inputs.size() - 1)))};
  }
  write(symbols);
  const DataType result = type != DataType::kUnknown ? type : inputs[0]->type.data;
  return elementwise(b, std::move(e), std::move(inputs), result);
}

Status Formula::lower(Lowering& b) const { return b.finish(compute(b, b.inputs(), function, type)); }

}  // namespace rp::ops
