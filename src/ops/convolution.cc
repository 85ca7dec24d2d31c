#include "ops/convolution.h"

#include <algorithm>

#include "base/integer.h"
#include "graph/lowering.h"
#include "primitives/conv.h"

namespace rp::ops {

Status Convolution::lower(Lowering& b) const {
  RP_TRY(b.expect_rank(0, 4));
  RP_TRY(b.expect_rank(1, 4));
  Conv step;
  step.window = sliding.over(b.in(0)->shape, b.in(1)->shape);
  step.depthwise = depthwise;
  step.activation = activation;
  step.dynamic = depthwise ? DynamicQuantization::kAsymmetric : dynamic;
  Operand* x = b.in(0);
  return b.finish(conv(b, step, x, b.in(1), b.in(2), b.output_type(0, x->type)));
}

Status TransposedConvolution::lower(Lowering& b) const {
  Shape shape;
  RP_TRY(b.read_integers(0, shape));
  RP_TRY(shape.validate());
  RP_TRY(b.expect_rank(1, 4));
  RP_TRY(b.expect_rank(2, 4));
  Operand* weights = b.in(1);
  Operand* x = b.in(2);
  if (shape.rank() != 4 || shape[0] != x->shape[0] || shape[3] != weights->shape[0]) {
    return invalid_data(
        "an input of shape {} and weights of shape {} can't give shape {}; check the model's input shape", x->shape,
        weights->shape, shape);
  }
  ConvTranspose step;
  step.window = sliding.over(shape, weights->shape);
  step.activation = activation;
  step.dynamic = DynamicQuantization::kAsymmetric;
  return b.finish(conv_transpose(b, step, x, weights, b.in(3), b.output_type(0, x->type), shape[1], shape[2]));
}

Status Upconvolution::lower(Lowering& b) const {
  RP_TRY(b.expect_rank(0, 4));
  RP_TRY(b.expect_rank(1, 4));
  Operand* x = b.in(0);
  ConvTranspose step;
  step.window = sliding.window;
  int64_t sizes[2] = {};
  for (const int axis : {1, 2}) {
    WindowAxis& window = axis == 1 ? step.window.y : step.window.x;
    window.size = b.in(1)->shape[axis];
    RP_TRY(window.validate());
    const int64_t last = x->shape[axis] - 1;
    const int64_t padding = sliding.same ? std::max<int64_t>(window.size - last % window.stride - 1, 0) : 0;
    window.before = padding / 2;
    window.after = padding - window.before;
    sizes[axis - 1] = saturating_add(saturating_mul(last, window.stride), window.size - padding);
  }
  return b.finish(conv_transpose(b, step, x, b.in(1), b.in(2), b.output_type(0, x->type), sizes[0], sizes[1]));
}

}  // namespace rp::ops
