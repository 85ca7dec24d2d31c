#pragma once

#include <vector>

#include "primitives/copy.h"

namespace rp {

// Reads or overwrites a block of input 0 whose place comes from the integers in input 1, so that one plan serves every
// place. To overwrite, input 2 is the block and the output is the whole, which is not copied if it can stay in place.
struct MovingCopy : PrimitiveOf<PrimitiveKind::kMovingCopy> {
  struct Axis {
    int64_t start = 0;   // Which element of input 1 moves the block along this axis.
    int64_t places = 1;  // That element is in [0, places).
    int64_t stride = 0;  // In elements of input 0.
  };
  // What a start out of range does. kWrap counts a negative one from the end, and otherwise fails.
  enum class Outside : uint8_t { kFail, kWrap, kClamp };

  std::vector<Axis> axes;
  Outside outside = Outside::kFail;
  Region region;  // With every start at 0.

  static Status start_out_of_range(int64_t start, int64_t places);
  Status check_starts(const Tensor& starts) const;
  // How far the starts move the block, in elements.
  Status find_offset(const Tensor& starts, int64_t& offset) const;

  Status run(const Instruction& instruction, void* scratch) const override;
  bool may_overwrite(const Instruction& instruction, size_t input) const override {
    return input == 0 && instruction.inputs[2] != nullptr;
  }
};

// `block` is the view of `x` with every start at 0, and must stay within `x` at every place. The result is the block,
// or `x` with `update` in the block's place unless that is null.
Operand* moving_copy(Builder& b, MovingCopy attributes, Operand* x, const Layout& block, Operand* starts,
                     Operand* update = nullptr);

}  // namespace rp
