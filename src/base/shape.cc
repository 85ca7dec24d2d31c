#include "base/shape.h"

#include <algorithm>

#include "base/integer.h"

namespace rp {

Shape::Shape(std::span<const int64_t> dims) {
  for (const int64_t dim : dims) push_back(dim);
}

Shape Shape::filled(int rank, int64_t value) {
  Shape shape;
  for (int axis = 0; axis < rank; ++axis) shape.push_back(value);
  return shape;
}

void Shape::append(const Shape& other) {
  overflowed_ |= other.overflowed_;
  for (const int64_t dim : other) push_back(dim);
}

void Shape::insert(int axis, int64_t dim) {
  if (rank_ == kMaxRank) {
    overflowed_ = true;
    return;
  }
  for (int i = rank_++; i > axis; --i) dims_[i] = dims_[i - 1];
  dims_[axis] = dim;
}

void Shape::erase(int axis) {
  for (int i = axis + 1; i < rank_; ++i) dims_[i - 1] = dims_[i];
  dims_[--rank_] = 0;
}

Shape Shape::slice(int begin, int end) const {
  Shape part;
  for (int axis = begin; axis < end; ++axis) part.push_back(dims_[axis]);
  return part;
}

Shape Shape::with(int axis, int64_t dim) const {
  Shape changed = *this;
  changed[axis] = dim;
  return changed;
}

Shape Shape::without(uint32_t axes) const {
  Shape rest;
  for (int axis = 0; axis < rank_; ++axis) {
    if ((axes >> axis & 1U) == 0) rest.push_back(dims_[axis]);
  }
  return rest;
}

Shape Shape::extended(int rank) const {
  Shape longer = filled(rank - rank_, 1);
  longer.append(*this);
  return longer;
}

Shape Shape::strides() const {
  Shape result = *this;
  int64_t stride = 1;
  for (int axis = rank_ - 1; axis >= 0; --axis) {
    result[axis] = stride;
    stride *= dims_[axis];
  }
  return result;
}

Status Shape::validate() const {
  if (overflowed_)
    return unsupported("a tensor has more than {} dimensions; merge some, or raise REDPOLL_MAX_RANK", kMaxRank);
  int64_t count = 1;
  for (const int64_t dim : *this) {
    if (dim < 0) return invalid_data("shape {} has a negative dimension", *this);
    count = saturating_mul(count, std::max<int64_t>(dim, 1));
  }
  if (count > kMaxElements) return invalid_data("shape {} is past the limit of {} elements", *this, kMaxElements);
  return {};
}

void append_text(std::string& out, const Shape& shape) {
  out += '[';
  for (int axis = 0; axis < shape.rank(); ++axis) out += format(axis == 0 ? "{}" : ", {}", shape[axis]);
  out += ']';
}

Status broadcast_shapes(const Shape& a, const Shape& b, Shape& result) {
  const int rank = std::max(a.rank(), b.rank());
  Shape wide = a.extended(rank);
  const Shape other = b.extended(rank);
  for (int axis = 0; axis < rank; ++axis) {
    if (wide[axis] == 1) {
      wide[axis] = other[axis];
    } else if (other[axis] != 1 && other[axis] != wide[axis]) {
      return invalid_data("shapes {} and {} can't be broadcast together; check the shapes of the model's inputs", a, b);
    }
  }
  result = wide;
  return result.validate();
}

Status resolve_axis(int64_t axis, int rank, int& resolved) {
  if (axis < -rank || axis >= rank) return invalid_data("axis {} is out of range for {} dimensions", axis, rank);
  resolved = static_cast<int>(axis < 0 ? axis + rank : axis);
  return {};
}

Status index_out_of_range(int64_t index, int64_t size) {
  return invalid_data("index {} is out of range for a dimension of size {}; check the inputs", index, size);
}

}  // namespace rp
