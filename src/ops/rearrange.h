#pragma once

#include "graph/op.h"

namespace rp::ops {

// Inputs: x, and for each axis of the result the axis of x that it is.
struct Transpose : TensorOpOf<Transpose> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2, .reads_values = 0b10};
  Status lower(Lowering& b) const override;
};

// Inputs: x, and how often it repeats along each axis.
struct Tile : TensorOpOf<Tile> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2, .reads_values = 0b10};
  Status lower(Lowering& b) const override;
};

// Inputs: x, and a shape.
struct BroadcastTo : TensorOpOf<BroadcastTo> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2, .reads_values = 0b10};
  Status lower(Lowering& b) const override;
};

// Inputs: x, and axes.
struct Reverse : TensorOpOf<Reverse> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2, .reads_values = 0b10};
  Status lower(Lowering& b) const override;
};

// Moves each block x block patch of pixels into the channels.
struct SpaceToDepth : TensorOpOf<SpaceToDepth> {
  static constexpr OpTraits kTraits{};
  int64_t block = 0;
  Status lower(Lowering& b) const override;
};

struct DepthToSpace : TensorOpOf<DepthToSpace> {
  static constexpr OpTraits kTraits{};
  int64_t block = 0;
  Status lower(Lowering& b) const override;
};

// Makes a batch of each place within a block. Inputs: [batch, space..., rest...], the block's size along each axis of
// the space, and the padding before and after each.
struct SpaceToBatch : TensorOpOf<SpaceToBatch> {
  static constexpr OpTraits kTraits{.min_inputs = 3, .max_inputs = 3, .reads_values = 0b110};
  Status lower(Lowering& b) const override;
};

// The reverse, with what to crop in place of the padding.
struct BatchToSpace : TensorOpOf<BatchToSpace> {
  static constexpr OpTraits kTraits{.min_inputs = 3, .max_inputs = 3, .reads_values = 0b110};
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
