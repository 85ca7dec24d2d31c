#include "graph/slot.h"

#include <algorithm>
#include <cstring>

namespace rp {

Status Slot::reallocate(const TensorType& new_type, const Shape& new_shape) {
  RP_TRY(new_shape.validate());
  const size_t needed = byte_size(new_type.data, new_shape.elements());
  if (writable_ && needed == bytes()) {
    borrow_writable({new_type, new_shape, data});
    return {};
  }
  if (needed > buffer_.capacity() || buffer_.data() == nullptr) {
    // With room to spare, a tensor that gains a row each iteration is allocated only now and then.
    RP_TRY(buffer_.reserve(std::max(needed, buffer_.capacity() + buffer_.capacity() / 2)));
  }
  describe(new_type, new_shape, buffer_.data());
  return {};
}

Status Slot::assign(const Tensor& source) {
  protect();
  RP_TRY(allocate(source.type, source.shape));
  if (data != source.data && bytes() != 0) std::memcpy(data, source.data, bytes());
  return {};
}

Status Slot::take(Slot& source) {
  if (&source == this) return {};
  if (std::exchange(source.writable_, false)) {
    borrow_writable(source);
    return {};
  }
  if (!source.owns_data()) return assign(source);
  // `source` gets memory that it can use again, so that a second run allocates nothing.
  RP_TRY(buffer_.reserve(source.bytes()));
  buffer_ = std::move(source.buffer_);
  describe(source.type, source.shape, buffer_.data());
  source.data = nullptr;
  return {};
}

}  // namespace rp
