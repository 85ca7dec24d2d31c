#pragma once

#include "graph/op.h"

namespace rp::ops {

// Inputs: x, the first index along each axis, and the sizes, where -1 means the rest.
//
// In both kinds of slice, the begins whose bits are set in `moving` are 0 in input 1. Their real values are in a
// further, last input, which is read only when the slice runs. A pass arranges that where they don't affect the
// result's shape.
struct Slice : TensorOpOf<Slice> {
  static constexpr OpTraits kTraits{.min_inputs = 3, .max_inputs = 4, .reads_values = 0b110};
  uint32_t moving = 0;
  Status lower(Lowering& b) const override;
};

// Bit i speaks of entry i of a subscript such as x[..., None, 2:, -1].
struct SliceMasks {
  uint32_t from_start = 0;
  uint32_t to_end = 0;
  uint32_t ellipsis = 0;
  uint32_t new_axis = 0;
  uint32_t single_index = 0;
};

// NumPy's basic indexing. Inputs: x, and the begin, end and stride of each entry of the subscript.
struct StridedSlice : TensorOpOf<StridedSlice> {
  static constexpr OpTraits kTraits{.min_inputs = 4, .max_inputs = 5, .reads_values = 0b1110};
  SliceMasks masks;
  bool end_is_offset = false;  // From the begin.
  uint32_t moving = 0;
  Status lower(Lowering& b) const override;
};

// x[subscript] = update. Inputs: those of a StridedSlice, and the update, which broadcasts.
struct SetStridedSlice : TensorOpOf<SetStridedSlice> {
  static constexpr OpTraits kTraits{.min_inputs = 5, .max_inputs = 5, .reads_values = 0b1110};
  SliceMasks masks;
  Status lower(Lowering& b) const override;
};

// Inputs: x, a block, and the first index along each axis at which the block replaces part of x. A block that would
// stick out is moved inside.
struct UpdateSlice : TensorOpOf<UpdateSlice> {
  static constexpr OpTraits kTraits{.min_inputs = 3, .max_inputs = 3};
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
