#include "ops/loop_rows.h"

#include "graph/lowering.h"
#include "primitives/moving_copy.h"

namespace rp::ops {

Status SetStep::lower(Lowering& b) const {
  const Shape& shape = b.in(0)->shape;
  if (shape.rank() == 0 || shape[0] == 0 || b.in(1)->shape != shape.with(0, 1)) {
    return invalid_data("an item of shape {} doesn't fit a list of shape {}; check the shapes of the model's inputs",
                        b.in(1)->shape, shape);
  }
  const Layout first = Layout::of(shape).slice(0, 0, 1);
  MovingCopy movement;
  movement.axes = {{0, shape[0], first.strides[0]}};
  return b.finish(moving_copy(b, std::move(movement), b.in(0), first, b.in(2), b.in(1)));
}

Status ProjectSteps::lower(Lowering& b) const {
  RP_TRY(b.expect_rank(0, 1, kMaxRank));
  RP_TRY(layer.lower(b));
  if (layer.keep_dims) return {};
  const Shape& in = b.in(0)->shape;
  const Shape& weights = b.in(1)->shape;
  return b.finish(b.reshape(b.outputs()[0], {in[0], in.product(1, in.rank()) / weights[1], weights[0]}));
}

}  // namespace rp::ops
