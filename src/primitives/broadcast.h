#pragma once

#include <span>

#include "graph/program.h"
#include "primitives/expression.h"

namespace rp {

// How the inputs of an elementwise step line up with its output, with as many axes merged as can be. There is always
// at least one axis, and along the last each input's stride is 0 or 1.
struct Broadcast {
  Shape extents;
  Shape strides[Expression::kMaxInputs];  // In elements; 0 where an input repeats.

  Broadcast(const Shape& output, std::span<Operand* const> inputs);

  int64_t row_length() const { return extents.last(); }
  int64_t rows() const { return extents.product(0, extents.rank() - 1); }
  int64_t step(size_t input) const { return strides[input].last(); }
  // Of the first element of a row.
  int64_t offset(size_t input, int64_t row) const {
    int64_t result = 0;
    for (int axis = extents.rank() - 2; axis > 0; --axis) {
      result += row % extents[axis] * strides[input][axis];
      row /= extents[axis];
    }
    return result + row * strides[input][0];
  }
};

// The strides with which a dense tensor of shape `from` is read as one of shape `to`.
Shape broadcast_strides(const Shape& from, const Shape& to);

}  // namespace rp
