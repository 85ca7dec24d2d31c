#include "ops/conversion.h"

#include <algorithm>
#include <cmath>

#include "base/elements.h"
#include "graph/host_call.h"
#include "graph/lowering.h"
#include "ops/complex.h"
#include "primitives/copy.h"
#include "primitives/elementwise.h"

namespace rp::ops {
namespace {

// A constant of the file, or a part of a larger tensor, may be aligned only for its own type.
Operand* aligned(Builder& b, Operand* x, size_t alignment) {
  if (x->constant()) return b.constant(x->type, x->shape, x->data);
  if (x->offset % alignment == 0) return x;
  Operand* bytes = b.view(x, DataType::kUint8, {static_cast<int64_t>(x->bytes())}, 0);
  return elementwise(b, Expression::identity(), {bytes}, DataType::kUint8);
}

}  // namespace

Status Convert::lower(Lowering& b) const { return b.finish(convert(b, b.in(0), b.output_type(0, type))); }

Status Cast::lower(Lowering& b) const {
  const DataType target = b.output_type(0, type).data;
  Operand* x = b.reinterpret(b.in(0), b.in(0)->type.data);
  if (x->type.data == target) return b.finish(x);
  ComplexParts parts = is_complex(x->type.data) ? split_complex(b, x) : ComplexParts{x, nullptr};
  if (!is_complex(target)) return b.finish(convert(b, parts.real, target));
  const DataType part = target == DataType::kComplex64 ? DataType::kFloat32 : DataType::kFloat64;
  if (parts.imaginary == nullptr) parts.imaginary = broadcast_to(b, b.scalar(part, 0), x->shape);
  return b.finish(join_complex(b, {convert(b, parts.real, part), convert(b, parts.imaginary, part)}));
}

Status Bitcast::lower(Lowering& b) const {
  Operand* x = b.in(0);
  const DataType target = b.output_type(0, type).data;
  const auto is_number = [](DataType data) { return is_real(data) || is_complex(data); };
  if (!is_number(x->type.data) || !is_number(target)) {
    return invalid_model("{} can't be read as {}; export the model again", x->type.data, target);
  }
  const int from = element_bits(x->type.data);
  const int to = element_bits(target);
  Shape shape = x->shape;
  if (from > to) shape.push_back(from / to);
  if (from < to) {
    if (shape.last() != to / from)
      return invalid_data("{} needs a last axis of {} to be read as {}", *x, to / from, target);
    shape.erase(shape.rank() - 1);
    x = aligned(b, x, element_size(target));
  }
  return b.finish(b.view(x, target, shape, 0));
}

Status FakeQuantize::lower(Lowering& b) const {
  if (bits < 2 || bits > 16 || !(min < max)) {
    return invalid_model("it has {} bits for the range {} to {}; export the model again", bits, min, max);
  }
  const float lowest = narrow_range ? 1 : 0;
  const auto highest = static_cast<float>((1 << bits) - 1);
  const float step = (max - min) / (highest - lowest);
  const float zero = std::round(std::clamp(lowest - min / step, lowest, highest));
  const Clamp range{(lowest - zero) * step, (highest - zero) * step};
  Expression e;
  const auto with = [&](Opcode opcode, int term, float value) { return e.apply(opcode, term, e.constant(value)); };
  const int steps = with(Opcode::kMul, with(Opcode::kSub, e.clamp(e.input(0), range), range.min), 1 / step);
  with(Opcode::kAdd, with(Opcode::kMul, e.apply(Opcode::kFloor, with(Opcode::kAdd, steps, 0.5F)), step), range.min);
  return b.finish(elementwise(b, std::move(e), {b.in(0)}, b.in(0)->type));
}

Status VerifyQuantization::run(HostCall& call) const {
  const Tensor& x = *call.in(0);
  const Tensor& expected = *call.in(1);
  if (!is_real(x.type.data) || expected.type.data != DataType::kFloat32 || x.shape != expected.shape) {
    return invalid_data("{} can't be compared with {}; check the model's input shapes", x, expected);
  }
  RP_TRY(call.out(0).allocate(DataType::kFloat32, x.shape));
  for (int64_t i = 0; i < x.elements(); ++i) {
    const float difference = static_cast<float>(real_at(x, i)) - expected.as<float>()[i];
    if (x.type.scale != 0 && std::fabs(difference) > most_steps * x.type.scale) {
      return invalid_data("element {} is off by {}, more than {} steps; quantise the model with more calibration data",
                          i, difference, most_steps);
    }
    call.out(0).as<float>()[i] = difference;
  }
  return {};
}

}  // namespace rp::ops
