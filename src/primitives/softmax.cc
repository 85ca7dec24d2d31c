#include "primitives/softmax.h"

#include <algorithm>
#include <cmath>

#include "base/elements.h"
#include "base/watch.h"

namespace rp {

Status Softmax::run(const Instruction& instruction, void* /*scratch*/) const {
  const Operand& input = *instruction.inputs[0];
  const int64_t length = input.shape.last();
  Pacer pacer;
  for (int64_t start = 0, end = input.elements(); start < end; start += length) {
    const auto logit = [&](int64_t i) { return beta * real_at(input, start + i); };
    double largest = -INFINITY;
    for (int64_t i = 0; i < length && pacer.step().ok(); ++i) largest = std::max(largest, logit(i));
    double sum = 0;
    for (int64_t i = 0; i < length && pacer.step().ok(); ++i) sum += std::exp(logit(i) - largest);
    for (int64_t i = 0; i < length; ++i) {
      RP_TRY(pacer.step());
      const double shifted = logit(i) - largest;
      set_real(*instruction.outputs[0], start + i, logarithm ? shifted - std::log(sum) : std::exp(shifted) / sum);
    }
  }
  return {};
}

Operand* softmax(Builder& b, Softmax attributes, Operand* x, const TensorType& type) {
  const auto fits = [](const TensorType& t) { return is_float(t.data) || (is_integer(t.data) && t.scale != 0); };
  if (!fits(x->type) || !fits(type))
    return b.fail(unsupported("it needs float or quantised tensors, not {}", x->type.data));
  return b.emit(std::move(attributes), {x}, type, x->shape);
}

}  // namespace rp
