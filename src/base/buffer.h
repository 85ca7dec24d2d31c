#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "base/status.h"

namespace rp {

struct MemoryBudget;

// A cache line, and the widest vector.
inline constexpr size_t kAlignment = 64;

// Aligned, uninitialised memory. Everything whose size a model or an input decides is one, so that running out of
// memory is an error and not a crash. It counts against the budget of the call that allocates it.
class Buffer {
 public:
  Buffer() = default;
  Buffer(Buffer&& other) noexcept { *this = std::move(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(capacity_, other.capacity_);
    budget_.swap(other.budget_);
    return *this;
  }
  ~Buffer() { release(); }

  // Growing drops the contents. After success data() is not null, even for 0 bytes.
  Status reserve(size_t bytes) { return bytes <= capacity_ && data_ != nullptr ? Status() : grow(bytes); }
  void release();

  std::byte* data() const { return data_; }
  size_t capacity() const { return capacity_; }
  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(data_);
  }

 private:
  Status grow(size_t bytes);

  std::byte* data_ = nullptr;
  size_t capacity_ = 0;
  std::shared_ptr<MemoryBudget> budget_;
};

}  // namespace rp
