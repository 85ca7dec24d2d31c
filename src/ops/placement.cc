#include "ops/placement.h"

#include <algorithm>

#include "graph/lowering.h"
#include "ops/formula.h"
#include "primitives/copy.h"
#include "primitives/elementwise.h"

namespace rp::ops {

Status Roll::lower(Lowering& b) const {
  Shape shifts;
  Shape axes;
  RP_TRY(b.read_integers(1, shifts));
  RP_TRY(b.read_integers(2, axes));
  if (shifts.rank() != axes.rank()) return invalid_data("shifts {} don't fit axes {}; check the inputs", shifts, axes);
  Operand* x = b.in(0);
  for (int i = 0; i < axes.rank() && x->elements() != 0; ++i) {
    int axis = 0;
    RP_TRY(resolve_axis(axes[i], x->rank(), axis));
    const int64_t size = x->shape[axis];
    const int64_t wrapped = (shifts[i] % size + size) % size;
    Operand* const parts[] = {slice(b, x, axis, size - wrapped, wrapped), slice(b, x, axis, 0, size - wrapped)};
    x = concatenate(b, parts, axis);
  }
  return b.finish(x);
}

Status ScatterInto::lower(Lowering& b) const {
  Scatter step;
  step.combine = combine;
  const int64_t depth = b.in(1)->rank() > 1 ? std::min<int64_t>(b.in(1)->shape.last(), kMaxRank + 1) : 1;
  return b.finish(scatter(b, step, b.in(0), static_cast<int>(depth), b.in(1), b.in(2)));
}

Status CountBins::lower(Lowering& b) const {
  int64_t bins = 0;
  RP_TRY(b.read_integer(1, bins));
  Operand* values = b.in(0);
  const DataType type = b.in(2)->type.data;
  const int64_t count = values->elements();
  const bool has_rows = by_row && values->rank() == 2;
  Operand* positions = b.reshape(values, {count, 1});
  if (has_rows) {
    Operand* rows = b.reshape(b.sequence(values->type.data, values->shape[0]), {values->shape[0], 1});
    Operand* const columns[] = {b.reshape(broadcast_to(b, rows, values->shape), {count, 1}), positions};
    positions = concatenate(b, columns, 1);
  }
  const bool weighted = !binary && b.in(2)->elements() != 0;
  Operand* weights = weighted ? b.reshape(b.in(2), {count}) : broadcast_to(b, b.scalar(type, 1), {count});
  Operand* zeros = broadcast_to(b, b.scalar(type, 0), has_rows ? Shape{values->shape[0], bins} : Shape{bins});
  Scatter step;
  step.combine = binary ? Scatter::Combine::kReplace : Scatter::Combine::kAdd;
  step.outside = Scatter::Outside::kSkip;
  return b.finish(scatter(b, step, zeros, has_rows ? 2 : 1, positions, weights));
}

Status MatrixBand::lower(Lowering& b) const {
  RP_TRY(b.expect_rank(0, 2, kMaxRank));
  Operand* x = b.in(0);
  const int64_t height = x->shape[x->rank() - 2];
  Operand* rows = b.reshape(b.sequence(DataType::kInt64, height), {height, 1});
  Operand* columns = b.sequence(DataType::kInt64, x->shape.last());
  const auto in_band = [](const Symbol* v) {
    const auto within = [](Symbol distance, Symbol most) { return larger(less(most, 0), at_most(distance, most)); };
    return within(v[0] - v[1], v[2]) * within(v[1] - v[0], v[3]);
  };
  Operand* band = compute(b, {rows, columns, b.reshape(b.in(1), {}), b.reshape(b.in(2), {})}, in_band, DataType::kBool);
  return b.finish(select(b, band, x, b.scalar(x->type, 0)));
}

Status MainDiagonal::lower(Lowering& b) const {
  RP_TRY(b.expect_rank(0, 2, kMaxRank));
  const Shape& shape = b.in(0)->shape;
  const int axis = shape.rank() - 2;
  const Layout diagonal{shape.slice(0, axis + 1).with(axis, std::min(shape[axis], shape.last())),
                        shape.strides().slice(0, axis + 1).with(axis, shape.last() + 1)};
  return b.finish(strided(b, b.in(0), diagonal));
}

Status BroadcastAxes::lower(Lowering& b) const {
  Shape shapes[2];
  Shape common;
  RP_TRY(b.read_integers(0, shapes[0]));
  RP_TRY(b.read_integers(1, shapes[1]));
  RP_TRY(broadcast_shapes(shapes[0], shapes[1], common));
  for (size_t side = 0; side < 2; ++side) {
    const Shape extended = shapes[side].extended(common.rank());
    std::vector<int64_t> axes;
    for (int axis = 0; axis < common.rank() && shapes[0] != shapes[1]; ++axis) {
      if (extended[axis] == 1) axes.push_back(axis);
    }
    b.set_output(side, b.integers(b.in(0)->type.data, axes));
  }
  return {};
}

Status EnsureShape::lower(Lowering& b) const {
  const Shape& actual = b.in(0)->shape;
  const auto allows = [](int64_t wanted, int64_t size) { return wanted < 0 || wanted == size; };
  if (std::equal(shape.begin(), shape.end(), actual.begin(), actual.end(), allows)) return b.finish(b.in(0));
  return invalid_data("its input has shape {}, but must have {}; check the shapes of the model's inputs", actual,
                      shape);
}

}  // namespace rp::ops
