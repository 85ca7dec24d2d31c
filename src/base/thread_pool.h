#pragma once

#include <pthread.h>

#include <atomic>
#include <cstdint>
#include <memory>

#include "base/buffer.h"
#include "base/function_ref.h"
#include "base/status.h"

namespace rp {

class Watch;

// Runs the tasks of one kernel at a time on the calling thread and some workers. Workers spin between kernels, so that
// an inference wakes them once, and sleep when no work has come for a while.
class ThreadPool {
 public:
  using Task = FunctionRef<void(int64_t task, int thread)>;

  ThreadPool() = default;
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool() { stop(); }

  // `threads` counts the caller. Without this, or after it fails, tasks run on the caller alone.
  Status start(int threads);
  // In a child of fork(), which has lost the workers, starts them again.
  Status recover_from_fork();
  int threads() const { return threads_; }

  // Each thread begins with its own contiguous share of [0, count), which keeps the same rows in the same cache from
  // kernel to kernel, and then takes from the ends of the others'. Nothing waits for a worker that is still asleep.
  // Once the present call is interrupted, the remaining tasks are skipped.
  void run(int64_t count, Task task) {
    if (count == 1) return task(0, 0);
    threads_ > 1 ? run_shared(count, task) : run_alone(count, task);
  }

 private:
  struct alignas(2 * kAlignment) Lane {
    std::atomic<uint64_t> range{0};  // Unclaimed tasks: the first in the low half, the end in the high half.
    Task task;                       // In the cache line that a worker watches anyway.
    Watch* watch = nullptr;
    ThreadPool* pool = nullptr;
    pthread_t thread{};
  };

  static void* worker_main(void* lane);
  static void run_alone(int64_t count, Task task);
  void stop();
  void run_shared(int64_t count, Task task);
  void work(int thread);
  bool wait_for_work(int thread);

  int threads_ = 1;
  unsigned forks_ = 0;  // That had led to this process when the workers started.
  std::unique_ptr<Lane[]> lanes_;
  alignas(2 * kAlignment) std::atomic<int64_t> unfinished_{0};
  alignas(2 * kAlignment) std::atomic<int> sleepers_{0};
  std::atomic<bool> stopping_{false};
  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
  pthread_cond_t wake_ = PTHREAD_COND_INITIALIZER;
};

}  // namespace rp
