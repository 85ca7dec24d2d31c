#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "base/buffer.h"
#include "base/data_type.h"

namespace rp {

// Many allocations that all end together. clear() keeps the memory, so a repeated workload stops allocating.
class BumpHeap {
 public:
  // Aligned to 16 bytes.
  Status allocate(size_t bytes, void*& memory);
  // Uninitialised, for a type that needs no constructor or destructor.
  template <class T>
  Status allocate(int64_t count, std::span<T>& array) {
    void* memory = nullptr;
    const bool fits = count >= 0 && static_cast<uint64_t>(count) < SIZE_MAX / sizeof(T);
    RP_TRY(allocate(fits ? static_cast<size_t>(count) * sizeof(T) : SIZE_MAX, memory));
    array = {static_cast<T*>(memory), static_cast<size_t>(count)};
    return {};
  }
  template <class T>
  Status create(const T& value, T*& copy) {
    void* memory = nullptr;
    RP_TRY(allocate(sizeof(T), memory));
    copy = new (memory) T(value);
    return {};
  }
  Status copy_text(std::string_view text, Text& copy);
  // Points each of these strings to a copy of its bytes in this heap. A failure leaves them all empty.
  Status keep_text(std::span<Text> strings);
  void clear() { block_ = used_ = 0; }
  void release() {
    clear();
    blocks_.clear();
  }

 private:
  std::vector<Buffer> blocks_;
  size_t block_ = 0;
  size_t used_ = 0;
};

// A growing array of plain values in a BumpHeap. Growing leaves the old elements behind, which at most doubles its
// size.
template <class T>
class HeapVector {
 public:
  Status reserve(BumpHeap& heap, size_t count) {
    if (count <= room_.size()) return {};
    std::span<T> grown;
    RP_TRY(heap.allocate(static_cast<int64_t>(count > 2 * room_.size() ? count : 2 * room_.size()), grown));
    if (size_ != 0) std::memcpy(static_cast<void*>(grown.data()), room_.data(), size_ * sizeof(T));
    room_ = grown;
    return {};
  }
  Status append(BumpHeap& heap, std::span<const T> values) {
    RP_TRY(reserve(heap, size_ + values.size()));
    for (const T& value : values) room_[size_++] = value;
    return {};
  }
  Status push_back(BumpHeap& heap, const T& value) { return append(heap, {&value, 1}); }
  Status resize(BumpHeap& heap, size_t count) {
    RP_TRY(reserve(heap, count));
    while (size_ < count) room_[size_++] = T{};
    size_ = count;
    return {};
  }
  void clear() { size_ = 0; }

  size_t size() const { return size_; }
  T& operator[](size_t index) const { return room_[index]; }
  T* begin() const { return room_.data(); }
  T* end() const { return room_.data() + size_; }

 private:
  std::span<T> room_;
  size_t size_ = 0;
};

}  // namespace rp
