#include "primitives/reduce.h"

#include <algorithm>
#include <cmath>

#include "base/elements.h"
#include "base/watch.h"
#include "primitives/copy.h"

namespace rp {
namespace {

using Mode = Reduce::Mode;

bool finds_index(Mode mode) { return mode == Mode::kArgMax || mode == Mode::kArgMin; }

// Unsigned for integers, so that sums and products wrap.
template <class T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;

template <class T, class Read, class Write>
Status reduce_all(const Reduce& r, const Operand& input, const Operand& output, T lowest, T highest, Read read,
                  Write write) {
  const bool upward = r.mode == Mode::kMax || r.mode == Mode::kArgMax;
  Pacer pacer;
  for (int64_t index = 0; index < r.outer * r.inner; ++index) {
    RP_TRY(pacer.step());
    Wrapping<T> total = r.mode == Mode::kProduct ? 1 : 0;
    T best = upward ? lowest : highest;
    int64_t best_index = 0;
    for (int64_t i = 0; i < r.length; ++i) {
      RP_TRY(pacer.step());
      const T value = read(input, (index / r.inner * r.length + i) * r.inner + index % r.inner);
      total =
          r.mode == Mode::kProduct ? total * static_cast<Wrapping<T>>(value) : total + static_cast<Wrapping<T>>(value);
      if (upward ? value > best : value < best) {
        best = value;
        best_index = i;
      }
    }
    if (finds_index(r.mode)) {
      set_integer(output, index, best_index);
    } else if (r.mode == Mode::kMean) {
      write(output, index,
            static_cast<T>(total) / static_cast<T>(std::is_integral_v<T> ? std::max<int64_t>(r.length, 1) : r.length));
    } else {
      write(output, index, r.mode == Mode::kMax || r.mode == Mode::kMin ? best : static_cast<T>(total));
    }
  }
  return {};
}

}  // namespace

Status Reduce::run(const Instruction& instruction, void* /*scratch*/) const {
  const Operand& input = *instruction.inputs[0];
  const Operand& output = *instruction.outputs[0];
  if (is_float(input.type.data) || input.type.quantized()) {
    return reduce_all<double>(*this, input, output, -INFINITY, INFINITY, &real_at, &set_real);
  }
  const IntegerRange range = integer_range(input.type.data);
  return reduce_all<int64_t>(*this, input, output, range.min, range.max, &integer_at, &set_integer);
}

Operand* reduce(Builder& b, Mode mode, Operand* x, uint32_t axes, const TensorType& type) {
  if (!is_real(x->type.data) || !is_real(type.data) || x->type.channels || type.channels) {
    return b.fail(unsupported("it can't reduce {} tensors to {}", x->type.data, type.data));
  }
  const auto reduced = [&](int axis) { return (axes >> axis & 1U) != 0; };
  int last = x->rank() - 1;
  while (last >= 0 && (!reduced(last) || x->shape[last] == 1)) --last;
  // Reduced axes are moved together, up to the last of them. Where they already are, this transpose is a view.
  Reduce step;
  step.mode = mode;
  Shape shape = x->shape;
  Shape order;
  int kept_in_front = 0;
  for (int axis = 0; axis < x->rank(); ++axis) {
    order.insert(axis < last && !reduced(axis) ? kept_in_front++ : axis, axis);
    (reduced(axis) ? step.length : axis < last ? step.outer : step.inner) *= shape[axis];
    if (reduced(axis)) shape[axis] = 1;
  }
  if (finds_index(mode) && step.length == 0 && shape.elements() != 0) {
    return b.fail(invalid_data("an empty axis of {} has no largest or smallest element", x->shape));
  }
  return b.emit(step, {transpose(b, x, order)}, type, shape);
}

}  // namespace rp
