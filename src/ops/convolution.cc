#include "ops/convolution.h"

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
  step.dynamic = dynamic;
  return b.finish(conv(b, step, b.in(0), b.in(1), b.in(2), b.output_type(0, b.in(0)->type)));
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
  return b.finish(conv_transpose(b, step, x, weights, b.in(3), b.output_type(0, x->type), shape[1], shape[2]));
}

}  // namespace rp::ops
