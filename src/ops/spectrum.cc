#include "ops/spectrum.h"

#include <bit>
#include <cmath>
#include <numbers>

#include "base/integer.h"
#include "graph/lowering.h"
#include "ops/complex.h"
#include "ops/formula.h"
#include "primitives/copy.h"
#include "primitives/elementwise.h"
#include "primitives/fft.h"

namespace rp::ops {
namespace {

// The conjugate, divided by a real number.
Operand* conjugate(Builder& b, Operand* x, int64_t divisor = 1) {
  const bool wide = x->type.data == DataType::kComplex128;
  const double factors[] = {1.0 / static_cast<double>(divisor), -1.0 / static_cast<double>(divisor)};
  const DataType part = wide ? DataType::kFloat64 : DataType::kFloat32;
  Operand* pairs = b.view(x, part, {x->elements(), 2}, 0);
  Operand* signs = convert(b, b.constant(DataType::kFloat64, {2}, factors), part);
  return b.view(binary(b, Opcode::kMul, pairs, signs), x->type, x->shape, 0);
}

// Cuts the end of an axis, or pads it with zeros.
Operand* with_length(Builder& b, Operand* x, int axis, int64_t length) {
  if (b.failed() || length == x->shape[axis]) return x;
  const Shape none = Shape::filled(x->rank(), 0);
  return spread(b, x, Shape::filled(x->rank(), 1), none, none.with(axis, saturating_add(length, -x->shape[axis])));
}

// Bluestein's method: with a chirp, a transform of any length is a convolution, which those of a power of two can do.
Operand* chirp_transform(Builder& b, Operand* x, int axis) {
  const int64_t length = x->shape[axis];
  const auto padded = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(2 * length)));
  const Shape along = Shape::filled(x->rank(), 1);
  Operand* chirp = b.constant(DataType::kComplex64, along.with(axis, length));
  Operand* kernel = b.constant(DataType::kComplex64, along.with(axis, padded));
  if (b.failed()) return x;
  for (int64_t i = 0, square = 0; i < length; square = (square + 2 * i++ + 1) % (2 * length)) {
    const double angle = std::numbers::pi * static_cast<double>(square) / static_cast<double>(length);
    for (const int64_t place : {i, (padded - i) % padded}) {
      chirp->as<float>()[2 * i] = kernel->as<float>()[2 * place] = static_cast<float>(std::cos(angle));
      chirp->as<float>()[2 * i + 1] = -(kernel->as<float>()[2 * place + 1] = static_cast<float>(std::sin(angle)));
    }
  }
  const auto times = [&](Operand* p, Operand* q) { return complex_binary(b, Opcode::kMul, p, q); };
  Operand* spectrum = fft(b, with_length(b, times(x, chirp), axis, padded), axis);
  Operand* reversed = fft(b, conjugate(b, times(spectrum, fft(b, kernel, axis))), axis);
  return times(conjugate(b, with_length(b, reversed, axis, length), padded), chirp);
}

// As fft(), for any length.
Operand* transform(Builder& b, Operand* x, int axis) {
  const int64_t length = x->shape[axis];
  if (length == 1 && is_complex(x->type.data)) return x;
  if (b.failed() || length == 0 || std::has_single_bit(static_cast<uint64_t>(length))) return fft(b, x, axis);
  if (is_complex(x->type.data)) return chirp_transform(b, x, axis);
  Operand* whole = join_complex(b, {x, broadcast_to(b, b.scalar(x->type, 0), x->shape)});
  return with_length(b, chirp_transform(b, whole, axis), axis, length / 2 + 1);
}

// Adds the upper frequencies of a real signal, which mirror the lower ones.
Operand* complete_spectrum(Builder& b, Operand* half, int axis, int64_t length) {
  const int64_t mirrored = (length - 1) / 2;
  Operand* const parts[] = {half, conjugate(b, slice(b, half, axis, mirrored, mirrored, -1))};
  return concatenate(b, parts, axis);
}

}  // namespace

Status MakeComplex::lower(Lowering& b) const {
  if (b.in(0)->type.data != DataType::kFloat64) RP_TRY(b.expect_type(0, DataType::kFloat32));
  Shape shape;
  RP_TRY(broadcast_shapes(b.in(0)->shape, b.in(1)->shape, shape));
  Operand* real = broadcast_to(b, b.in(0), shape);
  return b.finish(join_complex(b, {real, broadcast_to(b, b.in(1), shape)}));
}

Status ComplexFunction::lower(Lowering& b) const {
  if (!is_complex(b.in(0)->type.data)) return b.expect_type(0, DataType::kComplex64);
  if (kind == Kind::kConjugate) return b.finish(conjugate(b, b.in(0)));
  const auto [real, imaginary] = split_complex(b, b.in(0));
  if (kind == Kind::kAngle) return b.finish(binary(b, Opcode::kAtan2, imaginary, real));
  Operand* parts[2];
  for (const int part : {0, 1}) {
    parts[part] = compute(b, {real, imaginary}, [&](const Symbol* z) {
      if (kind == Kind::kNegative) return -z[part];
      if (kind == Kind::kReciprocal) return (part == 0 ? z[0] : -z[1]) / (z[0] * z[0] + z[1] * z[1]);
      return apply(Opcode::kExp, z[0]) * apply(part == 0 ? Opcode::kCos : Opcode::kSin, z[1]);
    });
  }
  return b.finish(join_complex(b, {parts[0], parts[1]}));
}

Status FourierTransform::lower(Lowering& b) const {
  const bool is_real_signal = b.in(1) != nullptr;
  RP_TRY(b.expect_rank(0, axes, kMaxRank));
  RP_TRY(b.expect_type(0, is_real_signal && !inverse ? DataType::kFloat32 : DataType::kComplex64));
  Operand* x = b.in(0);
  const int last = x->rank() - 1;
  const int first = x->rank() - axes;
  Shape lengths = x->shape.slice(first, x->rank());
  if (is_real_signal) RP_TRY(b.read_integers(1, lengths));
  RP_TRY(lengths.validate());
  if (lengths.rank() != axes || lengths.elements() == 0) {
    return invalid_data("it can't transform {} over lengths {}; check the inputs", x->shape, lengths);
  }
  const bool has_half = is_real_signal && inverse;
  for (int axis = first; axis <= last; ++axis) {
    x = with_length(b, x, axis, has_half && axis == last ? lengths.last() / 2 + 1 : lengths[axis - first]);
  }
  if (!inverse) {
    for (int axis = last; axis >= first; --axis) x = transform(b, x, axis);
    return b.finish(x);
  }
  // The inverse is the same transform between two conjugations.
  x = conjugate(b, x);
  for (int axis = first; axis <= last; ++axis) {
    x = transform(b, has_half && axis == last ? complete_spectrum(b, x, last, lengths.last()) : x, axis);
  }
  x = conjugate(b, x, lengths.elements());
  return b.finish(is_real_signal ? split_complex(b, x).real : x);
}

}  // namespace rp::ops
