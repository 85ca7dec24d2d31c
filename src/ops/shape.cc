#include "ops/shape.h"

#include <algorithm>

#include "graph/lowering.h"

namespace rp::ops {

Status Reshape::lower(Lowering& b) const {
  Operand* x = b.in(0);
  Shape wanted;
  RP_TRY(b.read_integers(1, wanted));
  const auto open = static_cast<int>(std::ranges::find(wanted, -1) - wanted.begin());
  Shape shape = open < wanted.rank() ? wanted.with(open, 1) : wanted;
  RP_TRY(shape.validate());
  if (open < wanted.rank()) {
    // Where both shapes are empty, their other dimensions decide.
    const bool skips_zeros = shape.elements() == 0;
    const auto size = [&](const Shape& dims) {
      int64_t product = 1;
      for (const int64_t dim : dims) product *= dim == 0 && skips_zeros ? 1 : dim;
      return product;
    };
    shape[open] = size(x->shape) / size(shape);
  }
  if (shape.elements() != x->elements()) {
    return invalid_data(
        "{} ({} elements) can't be reshaped to {}; check the shapes of the model's inputs, or export it "
        "with open dimensions",
        x->shape, x->elements(), wanted);
  }
  return b.finish(b.reshape(x, shape));
}

Status Squeeze::lower(Lowering& b) const {
  const Shape& shape = b.in(0)->shape;
  uint32_t dropped = 0;
  for (const int64_t named : axes) {
    int axis = 0;
    RP_TRY(resolve_axis(named, shape.rank(), axis));
    if (shape[axis] != 1)
      return invalid_data("axis {} of {} is not of size 1; check the model's input shape", axis, shape);
    dropped |= 1U << axis;
  }
  for (int axis = 0; axes.empty() && axis < shape.rank(); ++axis) dropped |= shape[axis] == 1 ? 1U << axis : 0;
  return b.finish(b.reshape(b.in(0), shape.without(dropped)));
}

Status ExpandDims::lower(Lowering& b) const {
  Shape shape = b.in(0)->shape;
  int axis = 0;
  RP_TRY(b.read_axis(1, shape.rank() + 1, axis));
  shape.insert(axis, 1);
  return b.finish(b.reshape(b.in(0), shape));
}

Status ShapeOf::lower(Lowering& b) const {
  const Shape& shape = b.in(0)->shape;
  return b.finish(b.integers(b.output_type(0, type).data, {shape.begin(), shape.end()}));
}

Status Rank::lower(Lowering& b) const { return b.finish(b.scalar(DataType::kInt32, b.in(0)->rank())); }

Status BroadcastShapes::lower(Lowering& b) const {
  Shape first;
  Shape second;
  RP_TRY(b.read_integers(0, first));
  RP_TRY(b.read_integers(1, second));
  RP_TRY(broadcast_shapes(first, second, first));
  return b.finish(b.integers(b.in(0)->type.data, {first.begin(), first.end()}));
}

}  // namespace rp::ops
