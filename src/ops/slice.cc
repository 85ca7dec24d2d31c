#include "ops/slice.h"

#include <algorithm>
#include <bit>

#include "base/integer.h"
#include "graph/lowering.h"
#include "primitives/copy.h"

namespace rp::ops {
namespace {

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

  static bool has(uint32_t mask, int entry) { return (mask >> entry & 1U) != 0; }

  Status pick(int entry, int64_t size, AxisPick& result) const {
    const int64_t step = std::clamp(steps[entry], -kMaxElements, kMaxElements);
    if (step == 0) return invalid_data("its strides are {}, but none may be 0", steps);
    const auto wrapped = [&](int64_t index) { return index < 0 ? index + size : index; };
    if (has(masks.single_index, entry)) {
      const int64_t index = !has(masks.from_start, entry) ? wrapped(begins[entry]) : step > 0 ? 0 : size - 1;
      if (index < 0 || index >= size) {
        return invalid_data("index {} is out of range for a dimension of size {}; check the inputs", begins[entry],
                            size);
      }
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
  Status apply(Layout& view, Shape& shape) const {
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
  for (int axis = 0; fits && axis < x->rank(); ++axis) {
    const int64_t rest = begins[axis] < 0 ? -1 : x->shape[axis] - begins[axis];
    const int64_t size = sizes[axis] == -1 ? rest : sizes[axis];
    fits = size >= 0 && size <= rest;
    view = view.slice(axis, begins[axis], size);
  }
  if (!fits)
    return invalid_data("a slice of size {} at {} doesn't fit shape {}; check the inputs", sizes, begins, x->shape);
  return b.finish(strided(b, x, view));
}

Status StridedSlice::lower(Lowering& b) const {
  Subscript subscript{.masks = masks, .end_is_offset = end_is_offset};
  RP_TRY(b.read_integers(1, subscript.begins));
  RP_TRY(b.read_integers(2, subscript.ends));
  RP_TRY(b.read_integers(3, subscript.steps));
  Layout view = Layout::of(b.in(0)->shape);
  Shape shape;
  RP_TRY(subscript.apply(view, shape));
  return b.finish(b.reshape(strided(b, b.in(0), view), shape));
}

}  // namespace rp::ops
