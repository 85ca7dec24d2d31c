#include "ops/channels.h"

#include <algorithm>

#include "graph/lowering.h"
#include "ops/formula.h"
#include "primitives/elementwise.h"
#include "primitives/reduce.h"

namespace rp::ops {
namespace {

struct Channels {
  Builder& b;
  int rank;
  int axis;
  int64_t count;

  // `x` has at least one axis.
  Channels(Builder& builder, const Operand& x, bool first)
      : b(builder), rank(x.rank()), axis(first && rank > 1 ? 1 : rank - 1), count(x.shape[axis]) {}

  Operand* aligned(Operand* vector) const { return b.reshape(vector, Shape::filled(rank - axis, 1).with(0, count)); }
  Operand* reduced(Reduce::Mode mode, Operand* x, DataType type) const {
    return b.failed() ? x : b.reshape(reduce(b, mode, x, ((1U << rank) - 1) & ~(1U << axis), type), {count});
  }
};

}  // namespace

Status BiasAdd::lower(Lowering& b) const {
  RP_TRY(b.expect_rank(0, 1, kMaxRank));
  RP_TRY(b.expect_type(1, b.in(0)->type.data));
  return b.finish(binary(b, Opcode::kAdd, b.in(0), Channels(b, *b.in(0), channels_first).aligned(b.in(1))));
}

Status ChannelSum::lower(Lowering& b) const {
  RP_TRY(b.expect_rank(0, 1, kMaxRank));
  return b.finish(Channels(b, *b.in(0), channels_first).reduced(Reduce::Mode::kSum, b.in(0), b.in(0)->type.data));
}

Status BatchNormalization::lower(Lowering& b) const {
  RP_TRY(b.expect_rank(0, 2, kMaxRank));
  Operand* x = b.in(0);
  const Channels channels(b, *x, channels_first);
  const DataType type = b.in(1)->type.data;
  Operand* mean = b.in(3);
  Operand* variance = b.in(4);
  b.set_output(1, mean);
  b.set_output(2, variance);
  if (training) {
    mean = channels.reduced(Reduce::Mode::kMean, x, type);
    Operand* squares = binary(b, Opcode::kSquaredDifference, x, channels.aligned(mean), type);
    variance = channels.reduced(Reduce::Mode::kMean, squares, type);
    const auto running = [&](Operand* fresh, double factor, Operand* old) {
      if (new_share == 1) return binary(b, Opcode::kMul, fresh, static_cast<float>(factor));
      return compute(b, {fresh, old},
                     [&](const Symbol* v) { return v[0] * (factor * new_share) + v[1] * (1 - new_share); });
    };
    const auto samples = static_cast<double>(x->shape.with(channels.axis, 1).elements());
    b.set_output(1, running(mean, 1, b.in(3)));
    b.set_output(2, running(variance, samples / std::max(samples - 1, 1.0), b.in(4)));
  }
  b.set_output(3, mean);
  b.set_output(4, variance);
  if (b.output_count() > 5) b.set_output(5, b.scalar(type, 0));
  Operand* factor =
      compute(b, {b.in(1), variance}, [&](const Symbol* v) { return v[0] * apply(Opcode::kRsqrt, v[1] + epsilon); });
  Operand* shift = compute(b, {b.in(2), mean, factor}, [](const Symbol* v) { return v[0] - v[1] * v[2]; });
  return b.finish(compute(b, {x, channels.aligned(factor), channels.aligned(shift)},
                          [](const Symbol* v) { return v[0] * v[1] + v[2]; }));
}

Status DepthwiseWeights::lower(Lowering& b) const {
  RP_TRY(b.expect_rank(0, 4));
  const Shape& in = b.in(0)->shape;
  return b.finish(b.reshape(b.in(0), {1, in[0], in[1], in[2] * in[3]}));
}

}  // namespace rp::ops
