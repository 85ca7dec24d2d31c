#include "ops/fourier.h"

#include "base/integer.h"
#include "graph/lowering.h"
#include "primitives/copy.h"
#include "primitives/fft.h"

namespace rp::ops {

Status RealFft::lower(Lowering& b) const {
  Shape lengths;
  RP_TRY(b.read_integers(1, lengths));
  RP_TRY(b.expect_type(0, DataType::kFloat32));
  Operand* x = b.in(0);
  const int rank = x->rank();
  const int first = rank - lengths.rank();
  if (lengths.rank() == 0 || first < 0)
    return invalid_data("lengths {} don't fit an input of shape {}", lengths, x->shape);
  const Shape none = Shape::filled(rank, 0);
  Shape after = none;
  for (int axis = first; axis < rank; ++axis) after[axis] = saturating_add(lengths[axis - first], -x->shape[axis]);
  x = spread(b, x, Shape::filled(rank, 1), none, after);
  for (int axis = rank - 1; axis >= first; --axis) {
    if (axis == rank - 1 || lengths[axis - first] != 1) x = fft(b, x, axis);
  }
  return b.finish(x);
}

}  // namespace rp::ops
