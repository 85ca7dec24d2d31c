// Loads, runs and frees a model while memory runs out, and prints how many attempts ended in an error.
//
//   fail_allocations each MODEL      fails each allocation, mapping and start of a thread in turn
//   fail_allocations squeeze MODEL   limits the address space, ever less tightly, until all goes well
//
// It stands in for glibc's allocation functions, so the shared library is tested as it ships.
#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "redpoll/redpoll.h"

namespace {

std::atomic<long> until_failure{-1};
std::atomic<long> live_blocks{0};
std::atomic<long> mapped_bytes{0};

bool fails() {
  if (until_failure-- != 0) return false;
  errno = ENOMEM;
  return true;
}

void* counted(void* block) {
  live_blocks += block != nullptr;
  return block;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" {
void* __libc_malloc(size_t bytes);
void* __libc_calloc(size_t count, size_t bytes);
void* __libc_memalign(size_t alignment, size_t bytes);
void __libc_free(void* block);

void* malloc(size_t bytes) noexcept { return fails() ? nullptr : counted(__libc_malloc(bytes)); }
void* calloc(size_t count, size_t bytes) noexcept { return fails() ? nullptr : counted(__libc_calloc(count, bytes)); }
void* aligned_alloc(size_t alignment, size_t bytes) noexcept {
  return fails() ? nullptr : counted(__libc_memalign(alignment, bytes));
}
int posix_memalign(void** block, size_t alignment, size_t bytes) noexcept {
  return (*block = aligned_alloc(alignment, bytes)) != nullptr ? 0 : ENOMEM;
}
void free(void* block) noexcept {
  live_blocks -= block != nullptr;
  __libc_free(block);
}
void* mmap(void* address, size_t bytes, int protection, int flags, int file, off_t offset) noexcept {
  void* mapping = fails() ? MAP_FAILED : mmap64(address, bytes, protection, flags, file, offset);
  if (mapping != MAP_FAILED) mapped_bytes += static_cast<long>(bytes);
  return mapping;
}
int munmap(void* address, size_t bytes) noexcept {
  mapped_bytes -= static_cast<long>(bytes);
  return static_cast<int>(syscall(SYS_munmap, address, bytes));
}
int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*start)(void*), void* context) noexcept {
  static const auto create = reinterpret_cast<decltype(&pthread_create)>(dlsym(RTLD_NEXT, "pthread_create"));
  return fails() ? EAGAIN : create(thread, attributes, start, context);
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace {

void expect(bool condition, const char* fault, long attempt) {
  if (condition) return;
  std::fprintf(stderr, "attempt %ld: %s (last error: %s)\n", attempt, fault, redpoll_last_error());
  std::_Exit(1);
}

struct Result {
  int errors = 0;
  unsigned long checksum = 0;  // Of the outputs.
};

// With `retries`, a call that runs out of memory is made again, and must then work.
Result use_model(const char* path, const redpoll_options* options, bool retries, long attempt) {
  Result result;
  const auto call = [&](auto function, auto... arguments) {
    redpoll_status status = function(arguments...);
    result.errors += status == REDPOLL_OUT_OF_MEMORY;
    if (status == REDPOLL_OUT_OF_MEMORY && !retries) return false;
    if (status == REDPOLL_OUT_OF_MEMORY) status = function(arguments...);
    expect(status == REDPOLL_OK, "a call failed", attempt);
    return true;
  };
  redpoll_model* model = nullptr;
  redpoll_runner* runner = nullptr;
  const redpoll_step* steps = nullptr;
  size_t count = 0;
  const bool ran = call(redpoll_model_load_file, path, options, &model) &&
                   call(redpoll_runner_create, model, options, &runner) && call(redpoll_runner_prepare, runner) &&
                   call(redpoll_runner_run, runner) && call(redpoll_runner_set_options, runner, options) &&
                   call(redpoll_runner_reset_state, runner) &&
                   (retries ? call(redpoll_runner_profile, runner, &steps, &count) : call(redpoll_runner_run, runner));
  for (size_t position = 0; ran && position < redpoll_runner_output_count(runner); ++position) {
    redpoll_tensor* output = nullptr;
    call(redpoll_runner_output, runner, position, &output);
    const auto* bytes = static_cast<const unsigned char*>(redpoll_tensor_data(output));
    for (size_t i = 0; i < redpoll_tensor_byte_size(output); ++i) result.checksum = 31 * result.checksum + bytes[i];
  }
  redpoll_runner_free(runner);
  redpoll_model_free(model);
  return result;
}

// Also lets the library renew its reserve, and gives this thread's message the room that it will keep.
void settle() {
  char long_name[300] = {};
  redpoll_options* options = nullptr;
  redpoll_options_create(&options);
  redpoll_options_set(options, static_cast<char*>(std::memset(long_name, 'x', sizeof long_name - 1)), "");
  redpoll_options_free(options);
}

long fail_each(const char* path, const redpoll_options* options) {
  const Result expected = use_model(path, options, true, -1);
  settle();
  const long blocks = live_blocks;
  const long bytes = mapped_bytes;
  for (long attempt = 0, errors = 0;; ++attempt) {
    until_failure = attempt;
    const Result result = use_model(path, options, true, attempt);
    if (until_failure.exchange(-1) >= 0) return errors;
    settle();
    expect(result.checksum == expected.checksum, "the outputs differ", attempt);
    expect(live_blocks == blocks && mapped_bytes == bytes, "memory leaked", attempt);
    errors += result.errors;
  }
}

long squeeze(const char* path, const redpoll_options* options) {
  constexpr int kRanOut = 3;
  unsigned long pages = 0;
  std::FILE* sizes = std::fopen("/proc/self/statm", "r");
  expect(std::fscanf(sizes, "%lu", &pages) == 1, "the process has no size", -1);
  std::fclose(sizes);
  for (long attempt = 0, room = 0;; ++attempt, room += room / 16 + 16384) {
    if (fork() == 0) {
      const rlim_t most = pages * static_cast<rlim_t>(getpagesize()) + static_cast<rlim_t>(room);
      const rlimit limit{most, most};
      setrlimit(RLIMIT_AS, &limit);
      std::_Exit(use_model(path, options, false, attempt).errors != 0 ? kRanOut : 0);
    }
    int status = 0;
    wait(&status);
    if (status == 0) return attempt;
    expect(WIFEXITED(status) && WEXITSTATUS(status) == kRanOut, "it crashed", attempt);
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  redpoll_options* options = nullptr;
  redpoll_options_create(&options);
  redpoll_options_set(options, "threads", "2");
  const long errors = (std::strcmp(argv[1], "each") == 0 ? fail_each : squeeze)(argv[2], options);
  std::printf("%ld\n", errors);
  redpoll_options_free(options);
}
