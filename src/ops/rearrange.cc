#include "ops/rearrange.h"

#include <algorithm>

#include "base/integer.h"
#include "graph/lowering.h"
#include "primitives/copy.h"

namespace rp::ops {
namespace {

// [a, b, c, d, e, f] to [a, b, d, c, e, f], which takes pixels to channels and back.
Operand* swap_middle(Builder& b, Operand* x, const Shape& split, const Shape& shape) {
  return b.reshape(transpose(b, b.reshape(x, split), {0, 1, 3, 2, 4, 5}), shape);
}

// The operands of SpaceToBatch and BatchToSpace. `before` and `after` have an entry for each axis of x.
struct Blocks {
  Shape sizes;
  Shape before;
  Shape after;

  Status read(const Lowering& b) {
    RP_TRY(b.read_integers(1, sizes));
    RP_TRY(b.read_pairs(2, sizes.rank(), before, after));
    RP_TRY(b.expect_rank(0, sizes.rank() + 1, kMaxRank));
    if (!sizes.validate().ok() || sizes.elements() == 0) return invalid_data("blocks of {} are not valid", sizes);
    for (Shape* edges : {&before, &after}) {
      edges->insert(0, 0);
      edges->append(Shape::filled(b.in(0)->rank() - edges->rank(), 0));
    }
    return {};
  }

  // A tensor of shape `space` in the order of its batches: [place in block..., batch, block..., rest].
  Layout as_batches(const Shape& space) const {
    const Shape strides = space.strides();
    Layout view{sizes, strides.slice(1, sizes.rank() + 1)};
    for (int axis = 0; axis <= sizes.rank(); ++axis) {
      const int64_t size = axis == 0 ? 1 : sizes[axis - 1];
      view.extents.push_back(space[axis] / size);
      view.strides.push_back(strides[axis] * size);
    }
    view.extents.push_back(space.product(sizes.rank() + 1, space.rank()));
    view.strides.push_back(1);
    return view;
  }
};

}  // namespace

Status Transpose::lower(Lowering& b) const {
  Shape order;
  RP_TRY(b.read_integers(1, order));
  for (int axis = 0; axis < order.rank(); ++axis) order[axis] += order[axis] < 0 ? order.rank() : 0;
  return b.finish(transpose(b, b.in(0), order));
}

Status Tile::lower(Lowering& b) const {
  Operand* x = b.in(0);
  Shape repeats;
  RP_TRY(b.read_integers(1, repeats));
  if (repeats.rank() != x->rank() || !repeats.validate().ok())
    return invalid_data("{} can't be tiled {} times", x->shape, repeats);
  const Shape strides = x->shape.strides();
  Shape shape = x->shape;
  Layout view;
  const auto add_axis = [&](int64_t extent, int64_t stride) {
    if (extent == 1) return;
    view.extents.push_back(extent);
    view.strides.push_back(stride);
  };
  for (int axis = 0; axis < x->rank(); ++axis) {
    add_axis(repeats[axis], 0);
    add_axis(shape[axis], strides[axis]);
    shape[axis] = saturating_mul(shape[axis], repeats[axis]);
  }
  return b.finish(b.reshape(strided(b, x, view), shape));
}

Status BroadcastTo::lower(Lowering& b) const {
  Shape shape;
  RP_TRY(b.read_integers(1, shape));
  return b.finish(broadcast_to(b, b.in(0), shape));
}

Status Reverse::lower(Lowering& b) const {
  const Shape& shape = b.in(0)->shape;
  uint32_t axes = 0;
  RP_TRY(b.read_axes(1, shape.rank(), axes));
  Layout view = Layout::of(shape);
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if ((axes >> axis & 1U) != 0) view = view.slice(axis, shape[axis] - 1, shape[axis], -1);
  }
  return b.finish(strided(b, b.in(0), view));
}

Status SpaceToDepth::lower(Lowering& b) const {
  RP_TRY(b.expect_rank(0, 4));
  const Shape& in = b.in(0)->shape;
  if (block < 1 || in[1] % block != 0 || in[2] % block != 0) {
    return invalid_data("the input is {}x{}, which block size {} does not divide; resize it to a multiple of {}", in[1],
                        in[2], block, block);
  }
  return b.finish(
      swap_middle(b, b.in(0), {in[0], in[1] / block, block, in[2] / block, block, in[3]},
                  {in[0], in[1] / block, in[2] / block, saturating_mul(in[3], saturating_mul(block, block))}));
}

Status DepthToSpace::lower(Lowering& b) const {
  RP_TRY(b.expect_rank(0, 4));
  const Shape& in = b.in(0)->shape;
  const int64_t area = saturating_mul(block, block);
  if (block < 1 || in[3] % area != 0) {
    return invalid_data("{} channels don't fill blocks of {}x{}; check the model's input shape", in[3], block, block);
  }
  return b.finish(swap_middle(b, b.in(0), {in[0], in[1], in[2], block, block, in[3] / area},
                              {in[0], saturating_mul(in[1], block), saturating_mul(in[2], block), in[3] / area}));
}

Status SpaceToBatch::lower(Lowering& b) const {
  Blocks blocks;
  RP_TRY(blocks.read(b));
  Operand* padded = pad(b, b.as_output(b.in(0)), blocks.before, blocks.after);
  if (b.failed()) return {};
  Shape shape = padded->shape.with(0, saturating_mul(padded->shape[0], blocks.sizes.elements()));
  for (int axis = 0; axis < blocks.sizes.rank(); ++axis) {
    if (shape[axis + 1] % blocks.sizes[axis] != 0) {
      return invalid_data("the padded input is {}, which blocks of {} don't divide; resize the input", padded->shape,
                          blocks.sizes);
    }
    shape[axis + 1] /= blocks.sizes[axis];
  }
  return b.finish(b.reshape(strided(b, padded, blocks.as_batches(padded->shape)), shape));
}

Status BatchToSpace::lower(Lowering& b) const {
  Blocks blocks;
  RP_TRY(blocks.read(b));
  Operand* x = b.in(0);
  if (x->shape[0] % blocks.sizes.elements() != 0) {
    return invalid_data("a batch of {} doesn't fill blocks of {}; check the model's input shape", x->shape[0],
                        blocks.sizes);
  }
  Shape shape = x->shape.with(0, x->shape[0] / blocks.sizes.elements());
  for (int axis = 0; axis < blocks.sizes.rank(); ++axis)
    shape[axis + 1] = saturating_mul(shape[axis + 1], blocks.sizes[axis]);
  RP_TRY(shape.validate());
  const Layout batches = blocks.as_batches(shape);
  RP_TRY(batches.extents.validate());
  Layout kept = Layout::of(shape);
  for (int axis = 0; axis < shape.rank(); ++axis) {
    const int64_t cropped = saturating_add(blocks.before[axis], blocks.after[axis]);
    if (std::min(blocks.before[axis], blocks.after[axis]) < 0 || cropped > shape[axis]) {
      return invalid_data("{} can't be cropped by {} before and {} after", shape, blocks.before, blocks.after);
    }
    kept = kept.slice(axis, blocks.before[axis], shape[axis] - cropped);
  }
  Copy regions;
  regions.add(0, Layout::of(batches.extents), batches);
  return b.finish(strided(b, copy(b, std::move(regions), {x}, x->type, shape), kept));
}

}  // namespace rp::ops
