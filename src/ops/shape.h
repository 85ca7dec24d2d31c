#pragma once

#include <vector>

#include "base/data_type.h"
#include "graph/op.h"

namespace rp::ops {

// Inputs: x, and the new shape, in which one dimension may be -1.
struct Reshape : TensorOpOf<Reshape> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2, .reads_values = 0b10};
  Status lower(Lowering& b) const override;
};

struct Squeeze : TensorOpOf<Squeeze> {
  static constexpr OpTraits kTraits{};
  std::vector<int64_t> axes;  // Empty for all of size 1.
  Status lower(Lowering& b) const override;
};

// Inputs: x, and the position of the new axis.
struct ExpandDims : TensorOpOf<ExpandDims> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2, .reads_values = 0b10};
  Status lower(Lowering& b) const override;
};

struct ShapeOf : TensorOpOf<ShapeOf> {
  static constexpr OpTraits kTraits{.reads_shapes_only = true};
  DataType type = DataType::kInt32;  // Unless the output declares one.
  Status lower(Lowering& b) const override;
};

struct Rank : TensorOpOf<Rank> {
  static constexpr OpTraits kTraits{.reads_shapes_only = true};
  Status lower(Lowering& b) const override;
};

// The shape to which two shapes broadcast.
struct BroadcastShapes : TensorOpOf<BroadcastShapes> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2, .reads_values = 0b11};
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
