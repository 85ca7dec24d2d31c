#include "graph/slot.h"

#include <algorithm>
#include <cstring>

namespace rp {

Status Slot::reallocate(const TensorType& new_type, const Shape& new_shape) {
  RP_TRY(new_shape.validate());
  const size_t needed = byte_size(new_type.data, new_shape.elements());
  if (needed > buffer_.capacity() || buffer_.data() == nullptr) {
    // With room to spare, a tensor that gains a row each iteration is allocated only now and then.
    RP_TRY(buffer_.reserve(std::max(needed, buffer_.capacity() + buffer_.capacity() / 2)));
  }
  describe(new_type, new_shape, buffer_.data());
  return {};
}

Status Slot::assign(const Tensor& source) {
  RP_TRY(allocate(source.type, source.shape));
  if (data != source.data && bytes() != 0) std::memcpy(data, source.data, bytes());
  return {};
}

Status Slot::take(Slot& source) {
  if (&source == this) return {};
  if (!source.owns_data()) return assign(source);
  buffer_ = std::move(source.buffer_);
  describe(source.type, source.shape, buffer_.data());
  source.data = nullptr;
  return {};
}

}  // namespace rp
