#include "ops/creation.h"

#include <algorithm>
#include <cmath>

#include "base/elements.h"
#include "graph/lowering.h"
#include "primitives/copy.h"
#include "primitives/elementwise.h"

namespace rp::ops {
namespace {

Status bad_range(double start, double limit, double step) {
  return invalid_data("a range from {} to {} in steps of {} is not valid; check the inputs", start, limit, step);
}

Status integer_sequence(Lowering& b) {
  int64_t start = 0;
  int64_t limit = 0;
  int64_t step = 0;
  RP_TRY(b.read_integer(0, start));
  RP_TRY(b.read_integer(1, limit));
  RP_TRY(b.read_integer(2, step));
  if (step == 0 || (step > 0 ? start > limit : start < limit)) {
    return bad_range(static_cast<double>(start), static_cast<double>(limit), static_cast<double>(step));
  }
  const auto distance = [](int64_t p, int64_t q) {
    return static_cast<uint64_t>(std::max(p, q)) - static_cast<uint64_t>(std::min(p, q));
  };
  const uint64_t count = start == limit ? 0 : (distance(start, limit) - 1) / distance(step, 0) + 1;
  return b.finish(
      b.sequence(b.in(0)->type.data, static_cast<int64_t>(std::min<uint64_t>(count, INT64_MAX)), start, step));
}

// In the tensor's own precision and by repeated addition, as TensorFlow Lite does it.
template <class T>
Status real_sequence(Lowering& b) {
  double given[3] = {};
  for (size_t i = 0; i < 3; ++i) RP_TRY(b.read_real(i, given[i]));
  auto value = static_cast<T>(given[0]);
  const auto step = static_cast<T>(given[2]);
  const T steps = (static_cast<T>(given[1]) - value) / step;
  if (!(steps >= 0 && steps <= static_cast<T>(kMaxElements))) return bad_range(given[0], given[1], given[2]);
  Operand* result = b.constant(b.in(0)->type.data, {static_cast<int64_t>(std::ceil(steps))});
  for (int64_t i = 0; i < result->elements(); ++i, value += step) set_real(*result, i, value);
  return b.finish(result);
}

Operand* set_diagonals(Builder& b, Operand* background, const Shape& shape, Operand* diagonals) {
  if (!b.check(shape.validate())) return b.failure();
  const int64_t rows = shape[shape.rank() - 2];
  const Shape extents{shape.product(0, shape.rank() - 2), std::min(rows, shape.last())};
  if (diagonals->elements() != extents.elements()) {
    return b.fail(invalid_data("diagonals of shape {} don't fit matrices of shape {}", diagonals->shape, shape));
  }
  Copy regions;
  regions.add(0, Layout::broadcast(background->shape, shape), Layout::of(shape));
  regions.add(1, Layout::of(extents), {extents, {rows * shape.last(), shape.last() + 1}});
  return copy(b, std::move(regions), {background, diagonals}, diagonals->type, shape);
}

}  // namespace

Status Fill::lower(Lowering& b) const {
  Shape shape;
  RP_TRY(b.read_integers(0, shape));
  return b.finish(broadcast_to(b, b.reshape(b.in(1), {}), shape));
}

Status ZerosLike::lower(Lowering& b) const {
  return b.finish(broadcast_to(b, b.scalar(b.in(0)->type.data, 0), b.in(0)->shape));
}

Status Range::lower(Lowering& b) const {
  const DataType type = b.in(0)->type.data;
  return is_integer(type)             ? integer_sequence(b)
         : type == DataType::kFloat64 ? real_sequence<double>(b)
                                      : real_sequence<float>(b);
}

Status OneHot::lower(Lowering& b) const {
  Shape shape = b.in(0)->shape;
  int64_t depth = 0;
  int resolved = 0;
  RP_TRY(b.read_integer(1, depth));
  RP_TRY(resolve_axis(axis, shape.rank() + 1, resolved));
  shape.insert(resolved, 1);
  RP_TRY(shape.validate());
  Operand* places =
      b.reshape(b.sequence(DataType::kInt32, depth), Shape::filled(shape.rank(), 1).with(resolved, depth));
  Operand* hot = binary(b, Opcode::kEqual, b.reshape(b.in(0), shape), places);
  Operand* on = b.as_output(b.reshape(b.in(2), {}));
  return b.finish(select(b, hot, on, b.as_output(b.reshape(b.in(3), {}))));
}

Status MatrixDiagonal::lower(Lowering& b) const {
  RP_TRY(b.expect_rank(0, 1, kMaxRank));
  Shape shape = b.in(0)->shape;
  shape.push_back(shape.last());
  return b.finish(set_diagonals(b, b.scalar(b.in(0)->type.data, 0), shape, b.in(0)));
}

Status MatrixSetDiagonal::lower(Lowering& b) const {
  RP_TRY(b.expect_rank(0, 2, kMaxRank));
  return b.finish(set_diagonals(b, b.in(0), b.in(0)->shape, b.in(1)));
}

}  // namespace rp::ops
