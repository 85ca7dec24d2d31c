// The shared library's own operator new; exports.map keeps it from the application.
//
// The core has no exceptions, so a container can't report that memory has run out. Instead some address space is set
// aside. When an allocation fails, that is given up, which lets the call go on to its next poll and fail there.
#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <new>

#include "base/system.h"
#include "base/watch.h"

namespace {

// Large graphs add their watch's headroom.
constexpr size_t kReserveBytes = size_t{8} << 20;
constinit std::atomic<void*> reserve{nullptr};

void end_present_call() {
  if (rp::Watch* watch = rp::Watch::current()) watch->run_out_of_memory();
}

void renew_reserve() {
  void* mapping = rp::reserve_addresses(kReserveBytes);
  if (mapping == nullptr) return end_present_call();
  if (void* none = nullptr; !reserve.compare_exchange_strong(none, mapping))
    rp::release_addresses(mapping, kReserveBytes);
}

// The memory comes from the process's own operator new, so that its operator delete fits. Where the C++ runtime is
// linked into this library, that leads back here, and its operator delete is free().
constinit thread_local bool asking = false;

template <class... Alignment>
void* ask(size_t bytes, Alignment... alignment) {
  asking = true;
  void* memory = operator new(bytes, alignment..., std::nothrow);
  asking = false;
  return memory;
}

template <class... Alignment>
void* allocate(size_t bytes, Alignment... alignment) {
  void* memory = nullptr;
  if (asking) {
    if (posix_memalign(&memory, std::max({alignof(std::max_align_t), static_cast<size_t>(alignment)...}), bytes) == 0) {
      return memory;
    }
    throw std::bad_alloc();
  }
  if (reserve.load(std::memory_order_relaxed) == nullptr) renew_reserve();
  if ((memory = ask(bytes, alignment...)) != nullptr) return memory;
  end_present_call();
  if (void* mapping = reserve.exchange(nullptr)) rp::release_addresses(mapping, kReserveBytes);
  if ((memory = ask(bytes, alignment...)) != nullptr) return memory;
  throw std::bad_alloc();
}

}  // namespace

void* operator new(size_t bytes) { return allocate(bytes); }
void* operator new[](size_t bytes) { return allocate(bytes); }
void* operator new(size_t bytes, std::align_val_t alignment) { return allocate(bytes, alignment); }
void* operator new[](size_t bytes, std::align_val_t alignment) { return allocate(bytes, alignment); }
