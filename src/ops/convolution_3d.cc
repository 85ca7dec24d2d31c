#include "ops/convolution_3d.h"

#include "graph/lowering.h"
#include "primitives/conv.h"
#include "primitives/copy.h"

namespace rp::ops {
namespace {

// Checks the weights, and completes the window along the depth of `volume`.
Status fit_depth(const Operand& x, const Operand& weights, const Shape& volume, bool same, WindowAxis& depth) {
  if (x.rank() != 5 || weights.rank() != 5 || x.shape[4] != weights.shape[4]) {
    return invalid_data("an input of shape {} doesn't fit its weights; check the model's input shape", x.shape);
  }
  depth.size = weights.shape[3];
  if (same) depth.pad_same(volume[1]);
  return depth.validate();
}

// `taps` is [batch, depth, tap, height, width, channels]. Gives [batch * depth, height, width, tap * channels].
Operand* as_images(Builder& b, Operand* x, const Layout& taps) {
  const Shape& n = taps.extents;
  if (!b.check(n.validate())) return b.failure();
  return b.reshape(strided(b, x, taps.permute({0, 1, 3, 4, 2, 5})), {n[0] * n[1], n[3], n[4], n[2] * n[5]});
}

Operand* as_2d_weights(Builder& b, Operand* weights) {
  const Shape& n = weights->shape;
  return b.reshape(weights, {n[0], n[1], n[2], n[3] * n[4]});
}

}  // namespace

Status Convolution3D::lower(Lowering& b) const {
  const Shape& in = b.in(0)->shape;
  WindowAxis z = depth;
  RP_TRY(fit_depth(*b.in(0), *b.in(1), in, sliding.same, z));
  Operand* padded = pad(b, b.in(0), {0, z.before, 0, 0, 0}, {0, z.after, 0, 0, 0});
  if (b.failed()) return {};
  const int64_t count = z.output_size(in[1]);
  Operand* images = as_images(b, padded, Layout::of(padded->shape).windows(1, count, z.stride, z.size, z.dilation));
  Conv step;
  step.window = sliding.over(in.slice(1, 5), b.in(1)->shape);
  step.activation = activation;
  Operand* y = conv(b, step, images, as_2d_weights(b, b.in(1)), b.in(2), b.output_type(0, padded->type));
  return b.finish(b.reshape(y, {in[0], count, y->shape[1], y->shape[2], y->shape[3]}));
}

Status TransposedConvolution3D::lower(Lowering& b) const {
  Shape shape;
  RP_TRY(b.read_integers(0, shape));
  RP_TRY(shape.validate());
  Operand* x = b.in(2);
  WindowAxis z = depth;
  RP_TRY(fit_depth(*x, *b.in(1), shape, sliding.same, z));
  if (shape.rank() != 5 || z.output_size(shape[1]) != x->shape[1] || x->shape[1] == 0) {
    return invalid_data("an input of shape {} can't give shape {}; check the model's input shape", x->shape, shape);
  }
  // With the input spread out by the stride, output d takes tap t from `d + reach - t * dilation`.
  const int64_t reach = z.span() - 1;
  const int64_t after = shape[1] + z.before - 1 - (x->shape[1] - 1) * z.stride;
  Operand* wide = spread(b, x, {1, z.stride, 1, 1, 1}, {0, reach - z.before, 0, 0, 0}, {0, after, 0, 0, 0});
  if (b.failed()) return {};
  const Layout taps =
      Layout::of(wide->shape).windows(1, shape[1], 1, z.size, z.dilation).slice(2, z.size - 1, z.size, -1);
  ConvTranspose step;
  step.window = sliding.over(shape.slice(1, 5), b.in(1)->shape);
  step.activation = activation;
  return b.finish(b.reshape(conv_transpose(b, step, as_images(b, wide, taps), as_2d_weights(b, b.in(1)), b.in(3),
                                           b.output_type(0, x->type), shape[2], shape[3]),
                            shape));
}

}  // namespace rp::ops
