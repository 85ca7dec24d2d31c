#include "ops/scatter.h"

#include <algorithm>
#include <limits>

#include "base/elements.h"
#include "graph/lowering.h"
#include "primitives/copy.h"
#include "primitives/elementwise.h"
#include "primitives/gather.h"
#include "primitives/reduce.h"

namespace rp::ops {
namespace {

using Combine = Scatter::Combine;

// What an empty segment holds: for the extremes, the furthest finite number.
Operand* neutral_element(Builder& b, Combine combine, DataType type) {
  if (combine != Combine::kMax && combine != Combine::kMin)
    return b.scalar(type, combine == Combine::kMultiply ? 1 : 0);
  const double largest =
      type == DataType::kFloat32 ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
  return b.scalar(type, combine == Combine::kMax ? -largest : largest);
}

Operand* accumulate(Builder& b, Combine combine, const Shape& shape, int depth, Operand* indices, Operand* updates,
                    Scatter::Outside outside = Scatter::Outside::kFail) {
  Scatter step;
  step.combine = combine;
  step.outside = outside;
  return scatter(b, step, broadcast_to(b, neutral_element(b, combine, updates->type.data), shape), depth, indices,
                 updates);
}

int depth_of(int64_t position_length) { return static_cast<int>(std::min<int64_t>(position_length, kMaxRank + 1)); }

}  // namespace

Status ScatterNd::lower(Lowering& b) const {
  Shape shape;
  RP_TRY(b.read_integers(2, shape));
  return b.finish(accumulate(b, Combine::kAdd, shape, depth_of(b.in(0)->shape.last()), b.in(0), b.in(1)));
}

Status SparseToDense::lower(Lowering& b) const {
  Shape shape;
  RP_TRY(b.read_integers(1, shape));
  RP_TRY(b.expect_rank(0, 0, 2));
  Operand* positions = b.in(0);
  Operand* values = broadcast_to(b, b.in(2), {positions->rank() == 0 ? 1 : positions->shape[0]});
  return b.finish(scatter(b, {}, broadcast_to(b, b.reshape(b.in(3), {}), shape), shape.rank(), positions, values));
}

Status SegmentReduction::lower(Lowering& b) const {
  Operand* x = b.in(0);
  Operand* segments = b.in(1);
  int64_t count = 0;
  RP_TRY(b.read_integer(2, count));
  if (segments->rank() > x->rank() || x->shape.slice(0, segments->rank()) != segments->shape) {
    return invalid_data("segments of shape {} don't fit an input of shape {}", segments->shape, x->shape);
  }
  Shape shape{count};
  shape.append(x->shape.slice(segments->rank(), x->rank()));
  return b.finish(accumulate(b, combine, shape, 1, segments, x, Scatter::Outside::kSkipNegative));
}

Status SegmentCount::lower(Lowering& b) const {
  Operand* largest = reduce(b, Reduce::Mode::kMax, b.reshape(b.in(0), {b.in(0)->elements()}), 0b1, DataType::kInt64);
  return b.finish(clamp(b, binary(b, Opcode::kAdd, largest, 1.0F), {.min = 0}));
}

Status SparseEmbeddingLookup::lower(Lowering& b) const {
  Shape shape;
  RP_TRY(b.read_integers(2, shape));
  RP_TRY(b.expect_rank(0, 1));
  RP_TRY(b.expect_rank(4, 2, kMaxRank));
  RP_TRY(b.expect_type(4, DataType::kFloat32));
  const int64_t entries = b.in(0)->elements();
  if (shape.rank() == 0 || b.in(1)->shape != Shape{entries, shape.rank()}) {
    return invalid_data("positions of shape {} don't fit {} entries of a tensor of shape {}", b.in(1)->shape, entries,
                        shape);
  }
  const int depth = shape.rank() - 1;
  const int row_rank = b.in(4)->rank() - 1;
  shape.erase(depth);
  Operand* positions = slice(b, b.in(1), 1, 0, depth);
  const auto sum = [&](Operand* terms) {
    Shape summed = shape;
    summed.append(terms->shape.slice(1, terms->rank()));
    return accumulate(b, Combine::kAdd, summed, depth, positions, terms);
  };
  Operand* weights = b.reshape(b.in(3), Shape::filled(1 + row_rank, 1).with(0, entries));
  Operand* sums = sum(binary(b, Opcode::kMul, gather_along(b, b.in(4), 0, b.in(0)), weights));
  if (divisor == Divisor::kNone) return b.finish(sums);
  Operand* divisors = divisor == Divisor::kSumOfWeights
                          ? sum(weights)
                          : unary(b, Opcode::kSqrt, sum(binary(b, Opcode::kMul, weights, weights)));
  return b.finish(select(b, divisors, binary(b, Opcode::kDiv, sums, divisors), sums));
}

}  // namespace rp::ops
