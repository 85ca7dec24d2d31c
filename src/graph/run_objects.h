#pragma once

#include <cstdint>

#include "base/bump_heap.h"

namespace rp {

// Numbers the objects that tensors refer to during one run, such as tensor lists. A tensor holds a handle and never an
// address, so one that a model makes up, or keeps for a later run, finds nothing.
class RunObjects {
 public:
  // The table itself is in `heap`, which must be cleared together with this.
  Status add(BumpHeap& heap, void* object, int64_t& handle) {
    if (objects_.size() > kIndexMask) return error(Code::kOutOfMemory, "one run made too many tensor lists");
    handle = static_cast<int64_t>(run_ << kIndexBits | objects_.size());
    return objects_.push_back(heap, object);
  }
  void* find(int64_t handle) const {
    const auto bits = static_cast<uint64_t>(handle);
    const auto index = static_cast<size_t>(bits & kIndexMask);
    return bits >> kIndexBits == run_ && index < objects_.size() ? objects_[index] : nullptr;
  }
  void clear() {
    objects_ = {};
    run_ = run_ % kIndexMask + 1;
  }

 private:
  static constexpr int kIndexBits = 31;
  static constexpr uint64_t kIndexMask = (uint64_t{1} << kIndexBits) - 1;

  HeapVector<void*> objects_;
  uint64_t run_ = 1;  // Never 0, so that neither zeros nor the index of a resource are handles.
};

}  // namespace rp
