#include "base/buffer.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "base/integer.h"
#include "base/watch.h"

namespace rp {
namespace {

// Buffers of this size come straight from the system, in huge pages where it has them: they fault in several times
// faster, spare the TLB, and go back when freed.
// AddressSanitizer sees only the heap, and only what lies past the very size that was asked for.
#ifdef RP_EXACT_BUFFERS
constexpr size_t kHugePage = SIZE_MAX / 2;
constexpr size_t kSizeStep = 1;
#else
constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kSizeStep = kAlignment;
#endif
constexpr size_t kLargestPage = size_t{64} << 10;

std::byte* map_huge(size_t bytes) {
  void* mapping = mmap(nullptr, bytes + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  const auto address = reinterpret_cast<uintptr_t>(mapping);
  const size_t lead = round_up(address, kHugePage) - address;
  std::byte* aligned = static_cast<std::byte*>(mapping) + lead;
  if (lead != 0) munmap(mapping, lead);
  munmap(aligned + bytes, kHugePage - lead);
#ifdef MADV_HUGEPAGE
  madvise(aligned, bytes, MADV_HUGEPAGE);
#endif
  return aligned;
}

std::byte* take_from_heap(size_t bytes) {
  void* memory = nullptr;
  return posix_memalign(&memory, kAlignment, bytes) == 0 ? static_cast<std::byte*>(memory) : nullptr;
}

Status check_budget(MemoryBudget& budget, size_t bytes) {
  const uint64_t used = budget.used;
  if (used <= budget.limit && bytes <= budget.limit - used) return {};
  budget.refused = true;
  return error(Code::kOutOfMemory,
               "it needs {} more bytes on top of {}, which passes the memory limit of {} MB; use smaller inputs, or "
               "raise memory_limit_mb",
               bytes, used, budget.limit >> 20);
}

}  // namespace

void Buffer::release() {
  if (capacity_ >= kHugePage) {
    munmap(data_, capacity_);
  } else {
    std::free(data_);
  }
  if (budget_) budget_->used -= capacity_;
  budget_.reset();
  data_ = nullptr;
  capacity_ = 0;
}

Status Buffer::grow(size_t bytes) {
  const Watch* watch = Watch::current();
  if (watch != nullptr) RP_TRY(check_budget(*watch->budget(), bytes));
  Buffer grown;
  if (bytes < SIZE_MAX / 2) {
    size_t capacity = round_up(std::max<size_t>(bytes, 1), kSizeStep);
    if (capacity >= kHugePage) capacity = round_up(capacity, kLargestPage);
    grown.data_ = capacity >= kHugePage ? map_huge(capacity) : take_from_heap(capacity);
    if (grown.data_ != nullptr) grown.capacity_ = capacity;
  }
  if (grown.data_ == nullptr) {
    if (watch != nullptr) watch->budget()->refused = true;
    return error(Code::kOutOfMemory, "out of memory asking for {} bytes; use smaller inputs or a smaller model", bytes);
  }
  if (watch != nullptr) {
    grown.budget_ = watch->budget();
    grown.budget_->used += grown.capacity_;
  }
  *this = std::move(grown);
  return {};
}

}  // namespace rp
