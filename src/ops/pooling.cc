#include "ops/pooling.h"

#include <cmath>

#include "base/integer.h"
#include "graph/lowering.h"
#include "primitives/copy.h"
#include "primitives/elementwise.h"
#include "primitives/reduce.h"
#include "primitives/scatter.h"

namespace rp::ops {

Status Pooling::lower(Lowering& b) const {
  RP_TRY(b.expect_rank(0, 4));
  Operand* x = b.as_output(b.in(0));
  Pool step;
  step.mode = mode;
  step.window = sliding.over(x->shape);
  if (!root_mean_square) {
    step.activation = activation;
    return b.finish(pool(b, step, x, x->type));
  }
  Operand* means = pool(b, step, binary(b, Opcode::kMul, x, x, DataType::kFloat32), DataType::kFloat32);
  return b.finish(clamp(b, unary(b, Opcode::kSqrt, means), activation, x->type));
}

Status MaxPoolingWithTaps::lower(Lowering& b) const {
  constexpr float kTruncationGuard = 0.1F;  // MediaPipe adds it to each tap.
  RP_TRY(b.expect_rank(0, 4));
  RP_TRY(b.expect_type(0, DataType::kFloat32));
  Pool step;
  step.window = sliding.over(b.in(0)->shape);
  step.activation = activation;
  Operand* maxima = pool(b, step, b.in(0), DataType::kFloat32);
  const auto& [y, x] = step.window;
  Operand* padded =
      pad(b, b.in(0), {0, y.before, x.before, 0}, {0, y.after, x.after, 0}, b.scalar(DataType::kFloat32, -INFINITY));
  if (b.failed()) return {};
  const Shape& shape = maxima->shape;
  const Layout windows =
      Layout::of(padded->shape).windows(2, shape[2], x.stride, x.size, 1).windows(1, shape[1], y.stride, y.size, 1);
  Operand* taps = reduce(b, Reduce::Mode::kArgMax, strided(b, padded, windows.permute({0, 1, 3, 2, 4, 5})), 0b11000,
                         DataType::kInt32);
  b.set_output(1, binary(b, Opcode::kAdd, convert(b, b.reshape(taps, shape), DataType::kFloat32), kTruncationGuard));
  return b.finish(maxima);
}

Status MaxUnpooling::lower(Lowering& b) const {
  RP_TRY(b.expect_rank(0, 4));
  Operand* values = b.in(0);
  const Shape& in = values->shape;
  const Window window = sliding.over(in);
  RP_TRY(window.validate());
  const Shape each{in[0], in[1], in[2], in[3], 1};
  Operand* taps = convert(b, b.reshape(b.in(1), each), DataType::kInt32);
  const auto coordinate = [&](int axis, const WindowAxis& along, Operand* within) {
    Operand* starts = b.reshape(b.sequence(DataType::kInt32, in[axis], -along.before, along.stride),
                                Shape::filled(5, 1).with(axis, in[axis]));
    return within != nullptr ? binary(b, Opcode::kAdd, starts, within) : broadcast_to(b, starts, each);
  };
  const auto width = static_cast<float>(window.x.size);
  Operand* const coordinates[] = {
      coordinate(0, {}, nullptr), coordinate(1, window.y, binary(b, Opcode::kFloorDiv, taps, width)),
      coordinate(2, window.x, binary(b, Opcode::kFloorMod, taps, width)), coordinate(3, {}, nullptr)};
  Scatter step;
  step.outside = Scatter::Outside::kSkip;
  const Shape shape{in[0], saturating_mul(in[1], window.y.size), saturating_mul(in[2], window.x.size), in[3]};
  return b.finish(
      scatter(b, step, broadcast_to(b, b.scalar(values->type, 0), shape), 4, concatenate(b, coordinates, 4), values));
}

}  // namespace rp::ops
