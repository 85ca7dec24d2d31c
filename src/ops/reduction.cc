#include "ops/reduction.h"

#include "graph/lowering.h"
#include "ops/complex.h"
#include "primitives/scan.h"

namespace rp::ops {

Status Reduction::lower(Lowering& b) const {
  using Mode = Reduce::Mode;
  Operand* x = b.in(0);
  uint32_t axes = 0;
  // A scalar has nothing to reduce, whichever axes are named.
  if (x->rank() != 0) RP_TRY(b.read_axes(1, x->rank(), axes));
  if (is_complex(x->type.data) && (mode == Mode::kSum || mode == Mode::kMean)) {
    const auto [real, imaginary] = split_complex(b, x);
    Operand* real_result = reduce(b, mode, real, axes, real->type);
    Operand* y = join_complex(b, {real_result, reduce(b, mode, imaginary, axes, real->type)});
    return b.finish(keep_dims ? y : b.reshape(y, x->shape.without(axes)));
  }
  if (mode == Mode::kMax || mode == Mode::kMin) x = b.as_output(x);
  const bool finds_index = mode == Mode::kArgMax || mode == Mode::kArgMin;
  Operand* y = reduce(b, mode, x, axes, b.output_type(0, finds_index ? DataType::kInt64 : x->type));
  return b.finish(keep_dims ? y : b.reshape(y, x->shape.without(axes)));
}

Status CumulativeSum::lower(Lowering& b) const {
  int axis = 0;
  RP_TRY(b.read_axis(1, b.in(0)->rank(), axis));
  Scan step;
  step.exclusive = exclusive;
  step.reverse = reverse;
  return b.finish(scan(b, step, b.in(0), axis));
}

}  // namespace rp::ops
