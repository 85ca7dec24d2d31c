#pragma once

#include <algorithm>

#include "base/integer.h"
#include "cpu/tier.h"
#include "runtime/backend.h"
#include "runtime/weight_store.h"

namespace rp::cpu {

// What kernels are planned for.
struct Target {
  const Tier& tier;
  WeightStore& weights;
  int threads = 1;
  size_t l2_bytes = 0;

  // How many tasks to cut this much work into, in vector operations. One of less than a microsecond or two isn't worth
  // handing over; several a thread let a fast core make up for a slow one. None takes more than milliseconds, so that
  // a run can be cancelled.
  int64_t tasks_for(int64_t operations) const {
    // A step that leaves threads out drags their share of its operands across, the more the more there are. Cores with
    // narrow vectors take longer over each.
    const int64_t least_operations = std::min(threads > 2 ? 2500 : 6000, 875 * tier.lanes);
    constexpr int64_t kMostPerThread = 4;
    constexpr int64_t kMostOperations = 4000000;
    const int64_t needed = 1 + operations / kMostOperations;
    const int64_t affordable =
        std::clamp(operations / least_operations, needed, std::max(needed, kMostPerThread * threads));
    return threads == 1 ? needed : affordable < threads ? affordable : affordable / threads * threads;
  }
};

// The second word of each key in the weight store, which keeps the kernels' layouts apart.
enum Packing : int64_t {
  kPanels,
  kSlimPanels,
  kPanelColumns,
  kFloatPoints,
  kBytePoints,
  kDepthwiseRecords,
  kOverlappingDepthwiseRecords,
  kLstmPanels,
  kBlockPanels,
};

// Part `index` of [0, total) cut into `parts` that are as equal as can be.
struct Share {
  int64_t first;
  int64_t end;

  Share(int64_t total, int64_t parts, int64_t index) : first(0), end(total) {
    if (parts == 1) return;
    first = total * index / parts;
    end = total * (index + 1) / parts;
  }
  int64_t size() const { return end - first; }
};

// Where each thread's part of a kernel's scratch memory is.
struct ThreadScratch {
  size_t offset = 0;
  size_t stride = 0;

  // Returns the offset of the new part within each thread's.
  size_t add(size_t bytes) { return std::exchange(stride, stride + round_up(bytes, kAlignment)); }
  std::byte* of(std::byte* scratch, int thread) const {
    return scratch + offset + static_cast<size_t>(thread) * stride;
  }
};

// Which block of the input each thread has in its scratch memory, so that its next task may find it there.
class PreparedBlocks {
 public:
  explicit PreparedBlocks(int threads) : threads_(threads > 1 ? static_cast<size_t>(threads) : 0) {}

  // Each thread's entry is left alone here, since a write would take its cache line from that thread.
  void reset() { ++run_; }
  // Returns whether the thread has to prepare the block.
  bool change(int thread, int64_t block) {
    Entry& entry = threads_.empty() ? alone_ : threads_[static_cast<size_t>(thread)];
    if (entry.run == run_ && entry.block == block) return false;
    entry = {run_, block};
    return true;
  }

 private:
  struct Entry {
    uint64_t run = 0;
    int64_t block = -1;
  };
  struct alignas(2 * kAlignment) EntryApart : Entry {};
  std::vector<EntryApart> threads_;
  Entry alone_;  // One thread needs no cache lines of its own.
  uint64_t run_ = 0;
};

inline bool is_float32(const TensorType& type) { return type.data == DataType::kFloat32; }
// What the byte kernels take.
inline bool is_quantized_uint8(const TensorType& type) { return type.data == DataType::kUint8 && type.scale != 0; }

}  // namespace rp::cpu
