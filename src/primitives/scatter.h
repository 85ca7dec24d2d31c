#pragma once

#include "graph/builder.h"

namespace rp {

// The reverse of a gather. The output is a copy of input 0, [indexed..., inner], in which the slices at indices
// [count, indexed.rank()] have been combined, in order, with updates [count, inner].
struct Scatter : PrimitiveOf<PrimitiveKind::kScatter> {
  enum class Combine : uint8_t { kReplace, kAdd, kMultiply, kMax, kMin };  // Only kReplace takes every type.
  enum class Outside : uint8_t { kFail, kSkipNegative, kSkip };            // What an index out of range does.
  Combine combine = Combine::kReplace;
  Outside outside = Outside::kFail;
  Shape indexed;
  int64_t count = 1;
  int64_t inner = 1;

  Status run(const Instruction& instruction, void* scratch) const override;
  bool may_overwrite(const Instruction& /*instruction*/, size_t input) const override { return input == 0; }
};

// The first `depth` axes of `base` are indexed. Sets the sizes in `attributes`.
Operand* scatter(Builder& b, Scatter attributes, Operand* base, int depth, Operand* indices, Operand* updates);

}  // namespace rp
