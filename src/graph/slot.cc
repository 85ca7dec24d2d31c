#include "graph/slot.h"

#include <algorithm>
#include <cstring>

namespace rp {

Status Slot::reallocate(const TensorType& new_type, const Shape& new_shape) {
  RP_TRY(new_shape.validate());
  const size_t needed = byte_size(new_type.data, new_shape.elements());
  if (writable_ && needed == bytes()) {
    describe(new_type, new_shape, data);
    writable_ = true;
    return {};
  }
  if (lodging_.data() != nullptr && needed <= lodging_.size()) {
    if (!lodges() || shape != new_shape || type != new_type) describe(new_type, new_shape, lodging_.data());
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

Status Slot::assign(const Slot& source) {
  if (&source == this) return own();
  if (source.only_on_device_) {
    protect();
    RP_TRY(allocate(source.type, source.shape));
  } else {
    RP_TRY(assign(static_cast<const Tensor&>(source)));
  }
  share_device_value(source);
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
  share_device_value(source);
  source.leave_device();
  source.data = nullptr;
  return {};
}

void Slot::release() {
  if (owns_data()) declare(type, shape);
  buffer_.release();
}

void Slot::lodge_in(std::span<std::byte> memory) {
  lodging_ = memory;
  declare(type, shape);
}

Status Slot::move_to_lodging() {
  Slot former;
  former.borrow(*this);
  declare(type, shape);
  return assign(former);
}

Status Slot::fetch(std::span<Slot* const> slots) {
  const auto is_away = [](const Slot* slot) { return slot != nullptr && slot->only_on_device_; };
  for (Slot* slot : slots) {
    if (is_away(slot)) RP_TRY(slot->device_value_->request(slot->data));
  }
  for (Slot* slot : slots) {
    if (!is_away(slot)) continue;
    RP_TRY(slot->device_value_->await());
    slot->only_on_device_ = false;
  }
  return {};
}

}  // namespace rp
