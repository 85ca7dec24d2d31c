// Prints how often a model's first run asks for memory, and how often its steady runs do.
//
//   count_allocations MODEL BACKEND THREADS
//
// The library is linked statically with its allocation functions wrapped, and operator new is replaced.
#include <sys/types.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <new>

#include "redpoll/redpoll.h"

namespace {

std::atomic<long> allocations{0};

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
void* __real_malloc(size_t bytes);
int __real_posix_memalign(void** memory, size_t alignment, size_t bytes);
void* __real_mmap(void* address, size_t bytes, int protection, int flags, int file, off_t offset);

void* __wrap_malloc(size_t bytes) {
  ++allocations;
  return __real_malloc(bytes);
}
int __wrap_posix_memalign(void** memory, size_t alignment, size_t bytes) {
  ++allocations;
  return __real_posix_memalign(memory, alignment, bytes);
}
void* __wrap_mmap(void* address, size_t bytes, int protection, int flags, int file, off_t offset) {
  ++allocations;
  return __real_mmap(address, bytes, protection, flags, file, offset);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

[[gnu::noinline]] void* operator new(size_t bytes) { return __wrap_malloc(bytes); }
[[gnu::noinline]] void* operator new(size_t bytes, std::align_val_t alignment) {
  void* memory = nullptr;
  return __wrap_posix_memalign(&memory, static_cast<size_t>(alignment), bytes) == 0 ? memory : nullptr;
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, size_t /*bytes*/) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}

int main(int argc, char** argv) {
  const auto check = [](redpoll_status status) {
    if (status == REDPOLL_OK) return;
    std::fprintf(stderr, "%s\n", redpoll_last_error());
    std::_Exit(1);
  };
  if (argc != 4) return 2;
  redpoll_options* options = nullptr;
  redpoll_model* model = nullptr;
  redpoll_runner* runner = nullptr;
  check(redpoll_options_create(&options));
  check(redpoll_options_set(options, "backend", argv[2]));
  check(redpoll_options_set(options, "threads", argv[3]));
  check(redpoll_model_load_file(argv[1], nullptr, &model));
  check(redpoll_runner_create(model, options, &runner));
  const auto count = [&](int runs) {
    const long before = allocations;
    for (int run = 0; run < runs; ++run) check(redpoll_runner_run(runner));
    return allocations - before;
  };
  const long first = count(1);
  count(3);  // Buffers that loops and variables pass around each reach their full size once.
  std::printf("%ld %ld\n", first, count(5));
  redpoll_runner_free(runner);
  redpoll_model_free(model);
  redpoll_options_free(options);
}
