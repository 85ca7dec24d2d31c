#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>

#include "base/status.h"

namespace rp {

inline constexpr int kMaxRank = RP_MAX_RANK;  // From CMake's REDPOLL_MAX_RANK.

// Also the bound on any product of a valid shape's dimensions, so that offsets in bytes can't overflow.
inline constexpr int64_t kMaxElements = sizeof(size_t) == 8 ? int64_t{1} << 40 : int64_t{1} << 27;

// Dimensions, outermost first; also any short list with one entry an axis. Growing past kMaxRank is remembered and
// reported by validate(), so code that builds a shape need not check each step.
class Shape {
 public:
  Shape() = default;
  Shape(std::initializer_list<int64_t> dims) : Shape(std::span(dims.begin(), dims.size())) {}
  explicit Shape(std::span<const int64_t> dims);
  static Shape filled(int rank, int64_t value);

  int rank() const { return rank_; }
  int64_t operator[](int axis) const { return dims_[axis]; }
  int64_t& operator[](int axis) { return dims_[axis]; }
  const int64_t* begin() const { return dims_; }
  const int64_t* end() const { return dims_ + rank_; }

  // The innermost dimension; 1 for a scalar.
  int64_t last() const { return rank_ == 0 ? 1 : dims_[rank_ - 1]; }
  int64_t elements() const { return product(0, rank_); }
  int64_t product(int begin, int end) const {
    int64_t count = 1;
    for (int axis = begin; axis < end; ++axis) count *= dims_[axis];
    return count;
  }

  void push_back(int64_t dim) { insert(rank_, dim); }
  void append(const Shape& other);
  void insert(int axis, int64_t dim);
  void erase(int axis);

  Shape slice(int begin, int end) const;
  Shape with(int axis, int64_t dim) const;
  // Drops axis i where bit i is set.
  Shape without(uint32_t axes) const;
  // With leading ones, up to `rank`.
  Shape extended(int rank) const;
  // Of a dense row-major tensor, in elements.
  Shape strides() const;

  // Fails on a negative dimension, too high a rank or too many elements.
  Status validate() const;

  bool operator==(const Shape& other) const {
    if (rank_ != other.rank_) return false;
    for (int axis = 0; axis < rank_; ++axis) {
      if (dims_[axis] != other.dims_[axis]) return false;
    }
    return true;
  }

 private:
  int rank_ = 0;
  bool overflowed_ = false;
  int64_t dims_[kMaxRank] = {};
};

void append_text(std::string& out, const Shape& shape);

// NumPy's broadcasting.
Status broadcast_shapes(const Shape& a, const Shape& b, Shape& result);

// Checks an axis that may count from the end, and makes it count from the front.
Status resolve_axis(int64_t axis, int rank, int& resolved);

Status index_out_of_range(int64_t index, int64_t size);

}  // namespace rp
