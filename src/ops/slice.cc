#include "ops/slice.h"

#include <algorithm>
#include <bit>

#include "base/integer.h"
#include "graph/lowering.h"
#include "primitives/moving_copy.h"
#include "primitives/scatter.h"

namespace rp::ops {
namespace {

bool has(uint32_t mask, int entry) { return (mask >> entry & 1U) != 0; }

// Starts that follow from shapes alone are known by now, and the copy is then a plain one.
Operand* take(Builder& b, Operand* x, Layout view, MovingCopy movement, Operand* starts) {
  if (movement.axes.empty()) return strided(b, x, view);
  if (!starts->constant()) return moving_copy(b, std::move(movement), x, view, starts);
  int64_t offset = 0;
  if (!b.check(movement.check_starts(*starts)) || !b.check(movement.find_offset(*starts, offset))) return b.failure();
  view.offset += offset;
  return strided(b, x, view);
}

// One axis of a strided slice's input.
struct AxisPick {
  int64_t first = 0;
  int64_t count = 0;
  int64_t step = 1;
};

struct Subscript {
  Shape begins;
  Shape ends;
  Shape steps;
  SliceMasks masks;
  bool end_is_offset = false;
  uint32_t moving = 0;

  Status read(Lowering& b) {
    RP_TRY(b.read_integers(1, begins));
    RP_TRY(b.read_integers(2, ends));
    return b.read_integers(3, steps);
  }

  Status pick(int entry, int64_t size, AxisPick& result) const {
    const int64_t step = std::clamp(steps[entry], -kMaxElements, kMaxElements);
    if (step == 0) return invalid_data("its strides are {}, but none may be 0", steps);
    const auto wrapped = [&](int64_t index) { return index < 0 ? index + size : index; };
    if (has(masks.single_index, entry)) {
      const int64_t index = !has(masks.from_start, entry) ? wrapped(begins[entry]) : step > 0 ? 0 : size - 1;
      if (index < 0 || index >= size) return index_out_of_range(begins[entry], size);
      result = {index, 1, 1};
      return {};
    }
    const int64_t lowest = step > 0 ? 0 : -1;
    const int64_t highest = lowest + size;
    int64_t first = step > 0 ? lowest : highest;
    int64_t end = step > 0 ? highest : lowest;
    if (!has(masks.from_start, entry)) first = std::clamp(wrapped(begins[entry]), lowest, highest);
    if (!has(masks.to_end, entry)) {
      end = std::clamp(wrapped(end_is_offset ? saturating_add(first, ends[entry]) : ends[entry]), lowest, highest);
    }
    const int64_t count = ceil_div(std::max<int64_t>(step > 0 ? end - first : first - end, 0), std::abs(step));
    result = {count > 0 ? first : 0, count, count > 1 ? step : 1};
    return {};
  }

  // Narrows `view`, which starts as the whole input, and gives the shape of the result.
  Status apply(Layout& view, MovingCopy& movement, Shape& shape) const {
    const Shape input = view.extents;
    const int entries = steps.rank();
    const uint32_t listed = (1U << entries) - 1;
    const int indexing = entries - std::popcount((masks.ellipsis | masks.new_axis) & listed);
    if (begins.rank() != entries || ends.rank() != entries || indexing > input.rank() ||
        std::popcount(masks.ellipsis & listed) > 1) {
      return invalid_data("begins {}, ends {} and strides {} don't fit shape {}", begins, ends, steps, input);
    }
    int axis = 0;
    for (int entry = 0; entry < entries; ++entry) {
      if (has(masks.ellipsis, entry)) {
        for (int left = input.rank() - indexing; left > 0; --left) shape.push_back(input[axis++]);
      } else if (has(masks.new_axis, entry)) {
        shape.push_back(1);
      } else {
        AxisPick picked;
        RP_TRY(pick(entry, input[axis], picked));
        if (has(moving, entry)) movement.axes.push_back({entry, input[axis], view.strides[axis]});
        view = view.slice(axis++, picked.first, picked.count, picked.step);
        if (!has(masks.single_index, entry)) shape.push_back(picked.count);
      }
    }
    shape.append(input.slice(axis, input.rank()));
    return {};
  }
};

}  // namespace

Status Slice::lower(Lowering& b) const {
  Operand* x = b.in(0);
  Shape begins;
  Shape sizes;
  RP_TRY(b.read_integers(1, begins));
  RP_TRY(b.read_integers(2, sizes));
  bool fits = begins.rank() == x->rank() && sizes.rank() == x->rank();
  Layout view = Layout::of(x->shape);
  MovingCopy movement;
  for (int axis = 0; fits && axis < x->rank(); ++axis) {
    const int64_t rest = begins[axis] < 0 ? -1 : x->shape[axis] - begins[axis];
    const int64_t size = sizes[axis] == -1 ? rest : sizes[axis];
    fits = size >= 0 && size <= rest;
    if (fits && has(moving, axis)) movement.axes.push_back({axis, rest - size + 1, view.strides[axis]});
    view = view.slice(axis, begins[axis], size);
  }
  if (!fits)
    return invalid_data("a slice of size {} at {} doesn't fit shape {}; check the inputs", sizes, begins, x->shape);
  return b.finish(take(b, x, view, std::move(movement), b.in(3)));
}

Status StridedSlice::lower(Lowering& b) const {
  Subscript subscript{.masks = masks, .end_is_offset = end_is_offset, .moving = moving};
  RP_TRY(subscript.read(b));
  Layout view = Layout::of(b.in(0)->shape);
  Shape shape;
  MovingCopy movement;
  movement.outside = MovingCopy::Outside::kWrap;
  RP_TRY(subscript.apply(view, movement, shape));
  return b.finish(b.reshape(take(b, b.in(0), view, std::move(movement), b.in(4)), shape));
}

Status SetStridedSlice::lower(Lowering& b) const {
  Operand* x = b.in(0);
  Subscript subscript{.masks = masks};
  RP_TRY(subscript.read(b));
  Layout view = Layout::of(x->shape);
  Shape shape;
  MovingCopy unused;
  RP_TRY(subscript.apply(view, unused, shape));
  Operand* updates = broadcast_to(b, b.in(4), shape);
  // The last axes that the slice has whole are scattered together.
  int axes = x->rank();
  while (axes > 0 && view.extents[axes - 1] == x->shape[axes - 1] && view.strides[axes - 1] > 0) --axes;
  const int64_t inner = x->shape.product(axes, x->rank());
  if (shape.elements() == 0) return b.finish(x);
  Operand* places = b.constant(DataType::kInt64, {view.extents.product(0, axes)});
  for (int64_t i = 0; !b.failed() && i < places->elements(); ++i) {
    int64_t offset = view.offset;
    int64_t rest = i;
    for (int axis = axes - 1; axis >= 0; rest /= view.extents[axis--]) {
      offset += rest % view.extents[axis] * view.strides[axis];
    }
    places->as<int64_t>()[i] = offset / inner;
  }
  return b.finish(
      b.reshape(scatter(b, {}, b.reshape(x, {x->elements() / inner, inner}), 1, places, updates), x->shape));
}

Status UpdateSlice::lower(Lowering& b) const {
  Operand* x = b.in(0);
  Operand* update = b.in(1);
  const Layout block{update->shape, x->shape.strides()};
  MovingCopy movement;
  movement.outside = MovingCopy::Outside::kClamp;
  bool fits = update->rank() == x->rank();
  for (int axis = 0; axis < x->rank(); ++axis) {
    const int64_t room = x->shape[axis] - update->shape[axis];
    fits &= room >= 0;
    if (room > 0) movement.axes.push_back({axis, room + 1, block.strides[axis]});
  }
  if (!fits)
    return invalid_data("an update of shape {} doesn't fit in shape {}; check the inputs", update->shape, x->shape);
  return b.finish(moving_copy(b, std::move(movement), x, block, b.in(2), update));
}

}  // namespace rp::ops
