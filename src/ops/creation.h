#pragma once

#include "graph/op.h"

namespace rp::ops {

// Inputs: a shape, and one value of any type.
struct Fill : TensorOpOf<Fill> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2, .reads_values = 0b1};
  Status lower(Lowering& b) const override;
};

struct ZerosLike : TensorOpOf<ZerosLike> {
  static constexpr OpTraits kTraits{.reads_shapes_only = true};
  Status lower(Lowering& b) const override;
};

// Inputs: the start, the limit, which is left out, and the step.
struct Range : TensorOpOf<Range> {
  static constexpr OpTraits kTraits{.min_inputs = 3, .max_inputs = 3, .reads_values = 0b111};
  Status lower(Lowering& b) const override;
};

// Inputs: indices, the size of the new axis, the value at each index, and the value elsewhere.
struct OneHot : TensorOpOf<OneHot> {
  static constexpr OpTraits kTraits{.min_inputs = 4, .max_inputs = 4, .reads_values = 0b10};
  int64_t axis = -1;
  Status lower(Lowering& b) const override;
};

// Makes each vector along the last axis the diagonal of a square matrix of zeros.
struct MatrixDiagonal : TensorOpOf<MatrixDiagonal> {
  static constexpr OpTraits kTraits{};
  Status lower(Lowering& b) const override;
};

// Inputs: matrices, and their new diagonals.
struct MatrixSetDiagonal : TensorOpOf<MatrixSetDiagonal> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2};
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
