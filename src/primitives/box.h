#pragma once

#include <algorithm>
#include <cstdint>

namespace rp {

struct Box {
  float top;
  float left;
  float bottom;
  float right;

  float area() const { return (bottom - top) * (right - left); }
};

// 0 if either box has no area.
inline float intersection_over_union(const Box& a, const Box& b) {
  const float height = std::min(a.bottom, b.bottom) - std::max(a.top, b.top);
  const float width = std::min(a.right, b.right) - std::max(a.left, b.left);
  if (!(height > 0 && width > 0)) return 0;
  return height * width / (a.area() + b.area() - height * width);
}

// A box that waits its turn. In a heap the highest score comes first, and of equal ones the lowest index.
struct Candidate {
  float score;
  int32_t index;

  bool operator<(const Candidate& other) const {
    return score < other.score || (score == other.score && index > other.index);
  }
};

}  // namespace rp
