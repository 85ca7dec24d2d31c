// More ways to move elements: by rotation, by index and by position in a matrix.
#pragma once

#include "graph/op.h"
#include "primitives/scatter.h"

namespace rp::ops {

// Inputs: x, shifts towards the end, and the axis of each.
struct Roll : TensorOpOf<Roll> {
  static constexpr OpTraits kTraits{.min_inputs = 3, .max_inputs = 3, .reads_values = 0b110};
  Status lower(Lowering& b) const override;
};

// Inputs: x, indices whose last axis holds a position in it, and the slices to combine with what is there.
struct ScatterInto : TensorOpOf<ScatterInto> {
  static constexpr OpTraits kTraits{.min_inputs = 3, .max_inputs = 3};
  Scatter::Combine combine = Scatter::Combine::kReplace;
  Status lower(Lowering& b) const override;
};

// Inputs: integers, the number of bins, and a weight for each integer, or none at all for 1. Others are ignored.
struct CountBins : TensorOpOf<CountBins> {
  static constexpr OpTraits kTraits{.min_inputs = 3, .max_inputs = 3, .reads_values = 0b10};
  bool by_row = false;  // Counts each row of a matrix alone.
  bool binary = false;  // Gives 1 for any count above 0.
  Status lower(Lowering& b) const override;
};

// Inputs: matrices, and how many diagonals below and above the main one to keep, where a negative number means all.
struct MatrixBand : TensorOpOf<MatrixBand> {
  static constexpr OpTraits kTraits{.min_inputs = 3, .max_inputs = 3};
  Status lower(Lowering& b) const override;
};

struct MainDiagonal : TensorOpOf<MainDiagonal> {
  static constexpr OpTraits kTraits{};
  Status lower(Lowering& b) const override;
};

// Inputs: two shapes that broadcast. Outputs: for each, the axes along which its gradient is summed.
struct BroadcastAxes : TensorOpOf<BroadcastAxes> {
  static constexpr OpTraits kTraits{
      .min_inputs = 2, .max_inputs = 2, .min_outputs = 2, .max_outputs = 2, .reads_values = 0b11};
  Status lower(Lowering& b) const override;
};

// Passes its input on if that fits `shape`, where -1 is any size.
struct EnsureShape : TensorOpOf<EnsureShape> {
  static constexpr OpTraits kTraits{};
  Shape shape;
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
