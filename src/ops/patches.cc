#include "ops/patches.h"

#include "graph/lowering.h"
#include "primitives/copy.h"
#include "primitives/matmul.h"

namespace rp::ops {
namespace {

// [batch, rows, columns, window height, window width, channels]
Operand* patches_of(Builder& b, Operand* x, const Window& window) {
  if (!b.check(window.validate())) return b.failure();
  const auto& [rows, columns] = window;
  Operand* padded = pad(b, x, {0, rows.before, columns.before, 0}, {0, rows.after, columns.after, 0});
  if (b.failed()) return padded;
  const Layout taps = Layout::of(padded->shape)
                          .windows(2, columns.output_size(x->shape[2]), columns.stride, columns.size, columns.dilation)
                          .windows(1, rows.output_size(x->shape[1]), rows.stride, rows.size, rows.dilation);
  return strided(b, padded, taps.permute({0, 1, 3, 2, 4, 5}));
}

}  // namespace

Status ImagePatches::lower(Lowering& b) const {
  RP_TRY(b.expect_rank(0, 4));
  Operand* patches = patches_of(b, b.in(0), sliding.over(b.in(0)->shape));
  const Shape& n = patches->shape;
  return b.finish(b.reshape(patches, {n[0], n[1], n[2], n.product(3, 6)}));
}

Status WeightGradient::lower(Lowering& b) const {
  Shape weights;
  RP_TRY(b.expect_rank(0, 4));
  RP_TRY(b.read_integers(1, weights));
  RP_TRY(weights.validate());
  Operand* patches = patches_of(b, b.in(0), sliding.over(b.in(0)->shape, {1, weights[0], weights[1], 1}));
  const int64_t places = patches->shape.product(0, 3);
  Operand* taps = transpose(b, b.reshape(patches, {places, weights.product(0, 3)}), {1, 0});
  return b.finish(
      b.reshape(matmul(b, {}, taps, b.reshape(b.in(2), {places, weights[3]}), nullptr, taps->type), weights));
}

// A maximum, and an average of the cells inside, can both be taken one axis after the other.
Status Pooling3D::lower(Lowering& b) const {
  RP_TRY(b.expect_rank(0, 5));
  const Shape& in = b.in(0)->shape;
  Pool step;
  step.mode = mode;
  step.window = sliding.over(in.slice(1, 5));
  Operand* planes = pool(b, step, b.reshape(b.in(0), {in[0] * in[1], in[2], in[3], in[4]}), b.in(0)->type);
  const Shape plane = planes->shape;
  step.window = {.y = depth};
  if (sliding.same) step.window.y.pad_same(in[1]);
  Operand* y = pool(b, step, b.reshape(planes, {in[0], in[1], plane[1] * plane[2], in[4]}), planes->type);
  return b.finish(b.reshape(y, {in[0], y->shape[1], plane[1], plane[2], in[4]}));
}

}  // namespace rp::ops
