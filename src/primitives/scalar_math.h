// The meaning of each opcode, on one element.
#pragma once

#include "base/status.h"
#include "primitives/expression.h"

namespace rp {

bool defined_on_reals(Opcode op);
bool defined_on_integers(Opcode op);

double evaluate(const Term& term, double a, double b, double c);
// With operands and result rounded to float.
double evaluate_in_float32(const Term& term, double a, double b, double c);

// Wraps on overflow. `bits` is the width of the result's type, which bounds shifts. Sets `undefined` for a division by
// zero or a negative exponent.
int64_t evaluate(const Term& term, int64_t a, int64_t b, int64_t c, int bits, bool& undefined);
// The failure of a formula that has set `undefined`.
Status undefined_result(const Expression& expression);

}  // namespace rp
