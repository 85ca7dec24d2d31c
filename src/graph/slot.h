#pragma once

#include "base/buffer.h"
#include "base/tensor.h"

namespace rp {

// A tensor that outlives one plan: an input, an output, or a value that passes between planned segments and host
// operators. It owns its data or borrows another's. Its memory never shrinks, so steady shapes allocate nothing.
class Slot : public Tensor {
 public:
  // Leaves the contents undefined, unless it already has writable memory that is large enough.
  Status allocate(const TensorType& new_type, const Shape& new_shape) {
    if (owns_data() && shape == new_shape && type == new_type) return {};
    return reallocate(new_type, new_shape);
  }
  Status assign(const Tensor& source);
  // `source` must stay as it is while this slot is read.
  void borrow(const Tensor& source) { describe(source.type, source.shape, source.data); }
  // As borrow(), for data that may also be updated in place, until protect().
  void borrow_writable(const Tensor& source) {
    borrow(source);
    writable_ = true;
  }
  void protect() { writable_ = false; }
  // Takes over the contents of `source`, by exchanging memory if that owns them. `source` is then without data.
  Status take(Slot& source);
  // Copies borrowed data, so that it may be changed.
  Status own() { return owns_data() || writable_ ? Status() : assign(Tensor(*this)); }
  // A type and a shape, with no data yet.
  void declare(const TensorType& new_type, const Shape& new_shape) { describe(new_type, new_shape, nullptr); }

  bool owns_data() const { return data != nullptr && data == buffer_.data(); }
  // Grows whenever the shape or the address changes.
  uint64_t version() const { return version_; }

 private:
  Status reallocate(const TensorType& new_type, const Shape& new_shape);
  void describe(const TensorType& new_type, const Shape& new_shape, void* new_data) {
    if (type != new_type) type = new_type;
    shape = new_shape;
    data = new_data;
    writable_ = false;
    ++version_;
  }

  Buffer buffer_;
  uint64_t version_ = 0;
  bool writable_ = false;
};

}  // namespace rp
