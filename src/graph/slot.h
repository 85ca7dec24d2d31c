#pragma once

#include <array>

#include "base/buffer.h"
#include "base/tensor.h"

namespace rp {

// A tensor's contents in an accelerator's memory. They never change, so slots share them.
class DeviceValue {
 public:
  // Starts a copy to `host`, which has arrived when await() returns.
  virtual Status request(void* host) = 0;
  virtual Status await() = 0;
  // Tells apart the accelerators, and is null once its own has gone.
  virtual const void* owner() const = 0;

 protected:
  ~DeviceValue() = default;
};

// A tensor that outlives one plan: an input, an output, or a value that passes between planned segments and host
// operators. It owns its data or borrows another's. Its memory shrinks only on request, so steady shapes allocate
// nothing.
//
// Its contents may be on a device, as well or instead. Whoever reads `data` calls fetch() first.
class Slot : public Tensor {
 public:
  // Leaves the contents undefined, unless it already has writable memory that is large enough.
  Status allocate(const TensorType& new_type, const Shape& new_shape) {
    leave_device();
    if (owns_data() && shape == new_shape && type == new_type) return {};
    return reallocate(new_type, new_shape);
  }
  Status assign(const Tensor& source);
  Status assign(const Slot& source);
  // `source` must stay as it is while this slot is read.
  void borrow(const Tensor& source) { describe(source.type, source.shape, source.data); }
  void borrow(const Slot& source) {
    borrow(static_cast<const Tensor&>(source));
    share_device_value(source);
  }
  // As borrow(), for data that may also be updated in place, until protect().
  void borrow_writable(const Slot& source) {
    borrow(source);
    writable_ = true;
  }
  void protect() { writable_ = false; }
  // Takes over the contents of `source`, by exchanging memory if that owns them. `source` is then without data.
  Status take(Slot& source);
  // Copies borrowed data, so that it may be changed.
  Status own() {
    RP_TRY(fetch());
    leave_device();
    return owns_data() || writable_ ? Status() : assign(Tensor(*this));
  }
  // A type and a shape, with no data yet.
  void declare(const TensorType& new_type, const Shape& new_shape) { describe(new_type, new_shape, nullptr); }
  // Frees its own memory, and with that any contents that are in it.
  void release();

  // From now on allocate() uses this memory, whenever it is large enough. Drops the contents.
  void lodge_in(std::span<std::byte> memory);
  // With its contents, which must fit.
  Status move_to_lodging();
  bool lodges() const { return data != nullptr && data == lodging_.data(); }

  const std::shared_ptr<DeviceValue>& device_value() const { return device_value_; }
  // Whether `data` is out of date.
  bool only_on_device() const { return only_on_device_; }
  // Takes a value of the present type and shape, as a copy of `data` or, if `only`, in its place.
  void put_on_device(std::shared_ptr<DeviceValue> value, bool only) {
    device_value_ = std::move(value);
    only_on_device_ = only;
  }
  // From here on the contents are whatever `data` holds.
  void leave_device() {
    if (device_value_) [[unlikely]]
      put_on_device(nullptr, false);
  }
  Status fetch() { return only_on_device_ ? fetch(std::array{this}) : Status(); }
  // Waits once for all. Some may be null.
  static Status fetch(std::span<Slot* const> slots);

  bool owns_data() const { return data != nullptr && data == buffer_.data(); }
  // Grows whenever the shape or the address changes.
  uint64_t version() const { return version_; }

 private:
  Status reallocate(const TensorType& new_type, const Shape& new_shape);
  void share_device_value(const Slot& source) {
    if (source.device_value_) [[unlikely]]
      put_on_device(source.device_value_, source.only_on_device_);
  }
  void describe(const TensorType& new_type, const Shape& new_shape, void* new_data) {
    leave_device();
    if (type != new_type) type = new_type;
    shape = new_shape;
    data = new_data;
    writable_ = false;
    ++version_;
  }

  Buffer buffer_;
  std::span<std::byte> lodging_;
  std::shared_ptr<DeviceValue> device_value_;
  uint64_t version_ = 0;
  bool only_on_device_ = false;
  bool writable_ = false;
};

}  // namespace rp
