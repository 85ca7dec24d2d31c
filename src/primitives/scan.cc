#include "primitives/scan.h"

#include "base/elements.h"
#include "base/watch.h"

namespace rp {

Status Scan::run(const Instruction& instruction, void* /*scratch*/) const {
  const Operand& input = *instruction.inputs[0];
  const Operand& output = *instruction.outputs[0];
  const bool reals = is_float(input.type.data) || input.type.quantized();
  Pacer pacer;
  for (int64_t line = 0; line < outer * inner; ++line) {
    double real = 0;
    uint64_t whole = 0;
    for (int64_t step = 0; step < length; ++step) {
      RP_TRY(pacer.step());
      const int64_t index = (line / inner * length + (reverse ? length - 1 - step : step)) * inner + line % inner;
      if (reals) {
        const double before = std::exchange(real, real + real_at(input, index));
        set_real(output, index, exclusive ? before : real);
      } else {
        const uint64_t before = std::exchange(whole, whole + static_cast<uint64_t>(integer_at(input, index)));
        set_integer(output, index, static_cast<int64_t>(exclusive ? before : whole));
      }
    }
  }
  return {};
}

Operand* scan(Builder& b, Scan attributes, Operand* x, int axis) {
  if (!is_real(x->type.data) || x->type.channels) return b.fail(unsupported("it can't sum {} tensors", x->type.data));
  attributes.outer = x->shape.product(0, axis);
  attributes.length = x->shape[axis];
  attributes.inner = x->shape.product(axis + 1, x->rank());
  return b.emit(std::move(attributes), {x}, x->type, x->shape);
}

}  // namespace rp
