#include "ops/pad.h"

#include <algorithm>

#include "graph/lowering.h"
#include "primitives/copy.h"

namespace rp::ops {

Status Pad::lower(Lowering& b) const {
  Shape before;
  Shape after;
  RP_TRY(b.read_pairs(1, b.in(0)->rank(), before, after));
  return b.finish(pad(b, b.as_output(b.in(0)), before, after, b.in(2)));
}

Status MirrorPad::lower(Lowering& b) const {
  Operand* x = b.in(0);
  Shape before;
  Shape after;
  RP_TRY(b.read_pairs(1, x->rank(), before, after));
  const int64_t skipped = repeats_edge ? 0 : 1;
  for (int axis = 0; axis < before.rank() && !b.failed(); ++axis) {
    if (before[axis] == 0 && after[axis] == 0) continue;
    const int64_t size = x->shape[axis];
    if (std::min(before[axis], after[axis]) < 0 || std::max(before[axis], after[axis]) > size - skipped) {
      return invalid_data("{} can't be mirrored by {} before and {} after; use a larger input", b.in(0)->shape, before,
                          after);
    }
    const Shape shape = x->shape.with(axis, before[axis] + size + after[axis]);
    const Layout from = Layout::of(x->shape);
    const Layout to = Layout::of(shape);
    Copy regions;
    regions.add(0, from.slice(axis, before[axis] - 1 + skipped, before[axis], -1), to.slice(axis, 0, before[axis]));
    regions.add(0, from, to.slice(axis, before[axis], size));
    regions.add(0, from.slice(axis, size - 1 - skipped, after[axis], -1),
                to.slice(axis, before[axis] + size, after[axis]));
    x = copy(b, std::move(regions), {x}, x->type, shape);
  }
  return b.finish(x);
}

}  // namespace rp::ops
