#include "ops/windowed.h"

#include <algorithm>
#include <bit>

#include "base/elements.h"
#include "graph/lowering.h"
#include "primitives/copy.h"
#include "primitives/elementwise.h"
#include "primitives/gather.h"
#include "primitives/window.h"

namespace rp::ops {
namespace {

// False if an axis is out of range or repeats.
bool to_mask(const Shape& axes, int rank, uint32_t& mask) {
  mask = 0;
  for (const int64_t axis : axes) mask |= axis >= 0 && axis < rank ? 1U << axis : 0;
  return std::popcount(mask) == axes.rank();
}

// Turns windows into the plain indices that the gather and scatter primitives take.
class WindowPlaces {
 public:
  WindowPlaces(const WindowIndexing& indexing, const Shape& space, const Shape& indices)
      : indexing_(indexing), space_(space) {
    const int64_t axis = indexing.vector_axis;
    if (axis < 0 || axis > indices.rank()) return;
    const bool listed = axis < indices.rank();
    batches_ = indices.without(1U << axis);
    const int rank = batches_.rank() + indexing.window_axes.rank();
    valid_ = rank <= kMaxRank && (listed ? indices[static_cast<int>(axis)] : 1) == indexing.start_axes.rank() &&
             to_mask(indexing.start_axes, space.rank(), started_) &&
             to_mask(indexing.dropped_axes, space.rank(), dropped_) && to_mask(indexing.window_axes, rank, windowed_) &&
             indexing.window_axes.rank() + indexing.dropped_axes.rank() == space.rank();
    for (int i = 0; valid_ && i < rank; ++i) {
      if ((windowed_ >> i & 1U) == 0) order_.push_back(i);
    }
    order_.append(indexing.window_axes);
  }

  Status check(bool condition = true) const {
    if (valid_ && condition) return {};
    return invalid_data("its windows and indices don't fit an input of shape {}; check the model's input shapes",
                        space_);
  }
  const Shape& batches() const { return batches_; }
  uint32_t dropped() const { return dropped_; }
  // The axes of the windows' tensor, with those of the batches first.
  const Shape& order() const { return order_; }

  // [windows, slices of one window, depth], where the axes of x past `depth` are taken whole.
  Operand* positions(Builder& b, Operand* indices, const Shape& sizes, bool moves_inside) const {
    int depth = space_.rank();
    while (depth > 0 && sizes[depth - 1] == space_[depth - 1] && (started_ >> (depth - 1) & 1U) == 0) --depth;
    const Shape& start_axes = indexing_.start_axes;
    Shape sources;
    Shape last_starts;
    for (int axis = 0; axis < depth; ++axis) {
      sources.push_back(std::ranges::find(start_axes, axis) - start_axes.begin());
      last_starts.push_back(space_[axis] - sizes[axis]);
    }
    const auto as_operand = [&](const Shape& list) { return b.integers(DataType::kInt64, {list.begin(), list.end()}); };
    const auto vector_axis = static_cast<int>(indexing_.vector_axis);
    if (vector_axis < indices->rank()) indices = move_axis(b, indices, vector_axis, indices->rank() - 1);
    // A column of zeros serves the axes that have no start.
    Operand* starts = pad(b, b.reshape(indices, {batches_.elements(), 1, start_axes.rank()}), {0, 0, 0}, {0, 0, 1});
    starts = gather_along(b, starts, 2, as_operand(sources));
    if (moves_inside) starts = binary(b, Opcode::kMin, clamp(b, starts, {.min = 0}), as_operand(last_starts));

    Operand* offsets = b.constant(DataType::kInt32, {sizes.product(0, depth), depth});
    const Shape strides = sizes.slice(0, depth).strides();
    for (int64_t i = 0; i < offsets->elements(); ++i) {
      const auto axis = static_cast<int>(i % depth);
      set_integer(*offsets, i, i / depth / strides[axis] % sizes[axis]);
    }
    return binary(b, Opcode::kAdd, starts, offsets);
  }

 private:
  const WindowIndexing& indexing_;
  Shape space_;
  Shape batches_;
  Shape order_;
  uint32_t started_ = 0;
  uint32_t dropped_ = 0;
  uint32_t windowed_ = 0;
  bool valid_ = false;
};

}  // namespace

Status InteriorPad::lower(Lowering& b) const { return b.finish(spread(b, b.in(0), steps, before, after, b.in(1))); }

Status Dilate::lower(Lowering& b) const {
  Shape steps;
  RP_TRY(b.read_integers(1, steps));
  const Shape none = Shape::filled(steps.rank(), 0);
  return b.finish(spread(b, b.in(0), steps, none, none, b.in(2)));
}

// One axis at a time, which is right for all four reductions and takes far less work.
Status ReduceWindow::lower(Lowering& b) const {
  Operand* x = b.in(0);
  Shape lists[3];
  for (size_t i = 0; i < 3; ++i) {
    RP_TRY(b.read_integers(2 + i, lists[i]));
    if (lists[i].rank() != x->rank())
      return invalid_data("its window has {} for an input of shape {}", lists[i], x->shape);
  }
  for (int axis = 0; axis < lists[0].rank() && !b.failed(); ++axis) {
    const WindowAxis window{lists[0][axis], lists[1][axis], lists[2][axis]};
    RP_TRY(window.validate());
    const Shape in = x->shape;
    const int64_t count = window.output_size(in[axis]);
    const int64_t inner = in.product(axis + 1, in.rank());
    const Layout lines = Layout::of({in.product(0, axis), in[axis], inner});
    x = strided(b, x, lines.windows(1, count, window.stride, window.size, window.dilation));
    x = b.reshape(window.size == 1 ? x : reduce(b, mode, x, 0b100, x->type), in.with(axis, count));
  }
  const Opcode opcode = mode == Reduce::Mode::kSum       ? Opcode::kAdd
                        : mode == Reduce::Mode::kProduct ? Opcode::kMul
                        : mode == Reduce::Mode::kMax     ? Opcode::kMax
                                                         : Opcode::kMin;
  return b.finish(binary(b, opcode, x, b.reshape(b.in(1), {})));
}

Status GatherWindows::lower(Lowering& b) const {
  Operand* x = b.in(0);
  const WindowPlaces places(indexing, x->shape, b.in(1)->shape);
  bool fits = sizes.rank() == x->rank();
  for (int axis = 0; fits && axis < x->rank(); ++axis) fits = sizes[axis] >= 0 && sizes[axis] <= x->shape[axis];
  RP_TRY(places.check(fits));
  Shape shape = places.batches();
  shape.append(sizes.without(places.dropped()));
  Operand* windows = b.reshape(gather_slices(b, x, places.positions(b, b.in(1), sizes, true)), shape);
  Shape inverse = places.order();
  for (int axis = 0; axis < inverse.rank(); ++axis) inverse[static_cast<int>(places.order()[axis])] = axis;
  return b.finish(transpose(b, windows, inverse));
}

Status ScatterWindows::lower(Lowering& b) const {
  Operand* x = b.in(0);
  const WindowPlaces places(indexing, x->shape, b.in(1)->shape);
  RP_TRY(places.check());
  Operand* windows = transpose(b, b.in(2), places.order());
  if (b.failed()) return {};
  Shape sizes;
  for (int axis = 0, next = places.batches().rank(); axis < x->rank(); ++axis) {
    sizes.push_back((places.dropped() >> axis & 1U) != 0 ? 1 : windows->shape[next++]);
  }
  Scatter step;
  step.combine = combine;
  step.outside = Scatter::Outside::kSkip;
  Operand* positions = places.positions(b, b.in(1), sizes, false);
  return b.finish(scatter(b, step, x, static_cast<int>(positions->shape.last()), positions, windows));
}

}  // namespace rp::ops
