// Where a plan's tensors lie in its one device buffer.
#pragma once

#include <vector>

#include "graph/program.h"

namespace rp::gpu {

struct Range {
  size_t begin = 0;
  size_t end = 0;

  size_t bytes() const { return end - begin; }
  bool overlaps(const Range& other) const { return begin < other.end && other.begin < end; }
};

class Arena {
 public:
  static constexpr Range kFault{0, 16};

  // With `reuse`, tensors that don't live at the same time share memory. Without, they lie in the order in which they
  // are computed, so that steps on separate branches have nothing in common.
  Arena(const Program& program, bool reuse);

  size_t bytes() const { return bytes_; }
  // Of an operand that is no constant.
  size_t offset(const Operand& operand) const {
    return offsets_[static_cast<size_t>(operand.root()->id)] + operand.offset;
  }
  // The least range that can be bound and holds those of the operands that lie here.
  Range hull(const std::vector<Operand*>& operands) const;

 private:
  size_t append(size_t bytes);

  std::vector<size_t> offsets_;  // By operand id.
  size_t bytes_ = 0;
};

}  // namespace rp::gpu
