#pragma once

#include "base/shape.h"
#include "graph/op.h"
#include "primitives/reduce.h"
#include "primitives/scatter.h"

namespace rp::ops {

// StableHLO's general forms of padding, pooling, gathering and scattering, for any rank.

// Inputs: x, and the value to put before, between and after its elements. Negative padding crops.
struct InteriorPad : TensorOpOf<InteriorPad> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2};
  Shape steps;  // From one element to the next; 1 leaves no gap.
  Shape before;
  Shape after;
  Status lower(Lowering& b) const override;
};

// Inputs: x, the step from one element to the next along each axis, and the value for the gaps.
struct Dilate : TensorOpOf<Dilate> {
  static constexpr OpTraits kTraits{.min_inputs = 3, .max_inputs = 3, .reads_values = 0b10};
  Status lower(Lowering& b) const override;
};

// Inputs: x, the value that each reduction starts with, and the window's sizes, strides and dilations.
struct ReduceWindow : TensorOpOf<ReduceWindow> {
  static constexpr OpTraits kTraits{.min_inputs = 5, .max_inputs = 5, .reads_values = 0b11100};
  Reduce::Mode mode = Reduce::Mode::kSum;  // A sum, a product or an extreme.
  Status lower(Lowering& b) const override;
};

// How a tensor of indices places windows in x, and how those windows are laid out in a tensor of their own.
struct WindowIndexing {
  int64_t vector_axis = 0;  // Of the indices: the axis along which one window's start lies.
  Shape start_axes;         // Of x: the axis of each element of a start. Windows start at 0 along the others.
  Shape dropped_axes;       // Of x: where a window has size 1 and no axis.
  Shape window_axes;        // Of the windows' tensor: the window's own axes. The rest are those of the indices.
};

// Inputs: x and indices. A window that would stick out is moved inside.
struct GatherWindows : TensorOpOf<GatherWindows> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2};
  WindowIndexing indexing;
  Shape sizes;  // Along each axis of x.
  Status lower(Lowering& b) const override;
};

// Inputs: x, indices and windows. What sticks out is ignored.
struct ScatterWindows : TensorOpOf<ScatterWindows> {
  static constexpr OpTraits kTraits{.min_inputs = 3, .max_inputs = 3};
  WindowIndexing indexing;
  Scatter::Combine combine = Scatter::Combine::kReplace;
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
