#include "base/thread_pool.h"

#include <sched.h>

#include <chrono>
#include <cstring>

#include "base/cpu_info.h"
#include "base/watch.h"

namespace rp {
namespace {

// Longer than the serial steps within an inference, and short beside the gap between camera frames.
constexpr std::chrono::microseconds kSpinTime{300};
constexpr int kSpinsPerCheck = 64;
constexpr int kChecksPerYield = 16;

void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__) || defined(__arm__)
  __asm__ volatile("yield");
#endif
}

uint32_t first_of(uint64_t range) { return static_cast<uint32_t>(range); }
uint32_t end_of(uint64_t range) { return static_cast<uint32_t>(range >> 32); }
bool has_tasks(uint64_t range) { return first_of(range) < end_of(range); }

// Returns -1 when none is left.
int64_t claim(std::atomic<uint64_t>& shared, bool from_front) {
  uint64_t range = shared.load(std::memory_order_relaxed);
  while (has_tasks(range)) {
    const uint64_t rest = from_front ? range + 1 : range - (uint64_t{1} << 32);
    if (shared.compare_exchange_weak(range, rest, std::memory_order_acquire, std::memory_order_relaxed)) {
      return from_front ? first_of(range) : end_of(rest);
    }
  }
  return -1;
}

constinit std::atomic<unsigned> fork_count{0};

unsigned count_forks() {
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { ++fork_count; });
  return fork_count.load(std::memory_order_relaxed);
}

}  // namespace

void ThreadPool::stop() {
  if (threads_ == 1) return;
  if (forks_ == count_forks()) {
    pthread_mutex_lock(&mutex_);
    stopping_ = true;
    pthread_cond_broadcast(&wake_);
    pthread_mutex_unlock(&mutex_);
    for (int thread = 1; thread < threads_; ++thread) pthread_join(lanes_[thread].thread, nullptr);
  } else {  // They are as the parent's workers left them.
    pthread_mutex_init(&mutex_, nullptr);
    pthread_cond_init(&wake_, nullptr);
  }
  threads_ = 1;
  sleepers_ = 0;
  stopping_ = false;
}

Status ThreadPool::start(int threads) {
  stop();
  if (threads == 1) return {};
  forks_ = count_forks();
  lanes_ = std::make_unique<Lane[]>(static_cast<size_t>(threads));
  for (; threads_ < threads; ++threads_) {
    Lane& lane = lanes_[threads_];
    lane.pool = this;
    if (const int failure = pthread_create(&lane.thread, nullptr, &worker_main, &lane); failure != 0) {
      stop();
      return error(Code::kOutOfMemory, "could not start a thread: {}; ask for fewer", std::strerror(failure));
    }
  }
  return {};
}

Status ThreadPool::recover_from_fork() { return threads_ == 1 || forks_ == count_forks() ? Status() : start(threads_); }

void ThreadPool::run_alone(int64_t count, Task task) {
  Watch* watch = Watch::current();
  for (int64_t i = 0; i < count && (watch == nullptr || !watch->poll()); ++i) task(i, 0);
}

void* ThreadPool::worker_main(void* lane) {
  ThreadPool& pool = *static_cast<Lane*>(lane)->pool;
  const auto thread = static_cast<int>(static_cast<Lane*>(lane) - pool.lanes_.get());
  const FlushSubnormals flush;
  while (pool.wait_for_work(thread)) pool.work(thread);
  return nullptr;
}

void ThreadPool::run_shared(int64_t count, Task task) {
  Watch* watch = Watch::current();
  unfinished_.store(count, std::memory_order_relaxed);
  const auto bound = [&](int thread) { return static_cast<uint64_t>((count * thread + threads_ - 1) / threads_); };
  for (int thread = threads_ - 1; thread >= 0; --thread) {
    lanes_[thread].task = task;
    lanes_[thread].watch = watch;
    lanes_[thread].range.store(bound(thread) | bound(thread + 1) << 32, std::memory_order_release);
  }
  // With the worker's own, this fence makes sure that it sees its tasks or is seen to sleep.
  std::atomic_thread_fence(std::memory_order_seq_cst);
  if (sleepers_.load(std::memory_order_relaxed) > 0) {
    pthread_mutex_lock(&mutex_);
    sleepers_.store(0, std::memory_order_relaxed);
    pthread_cond_broadcast(&wake_);
    pthread_mutex_unlock(&mutex_);
  }
  work(0);
  for (int spins = 1; unfinished_.load(std::memory_order_acquire) != 0; ++spins) {
    // The worker that holds the last task may be waiting for this processor.
    spins % (kChecksPerYield * kSpinsPerCheck) == 0 ? static_cast<void>(sched_yield()) : relax();
  }
}

// A claimed task keeps its kernel from finishing, so its lane's `task` is that kernel's for as long as it is used here.
void ThreadPool::work(int thread) {
  int64_t done = 0;
  const auto drain = [&](Lane& lane, bool from_front) {
    for (int64_t task = 0; (task = claim(lane.range, from_front)) >= 0; ++done) {
      if (lane.watch == nullptr || !(thread == 0 ? lane.watch->poll() : lane.watch->stopped())) lane.task(task, thread);
    }
  };
  drain(lanes_[thread], true);
  if (done == 0 && thread != 0) return;
  // A worker reports before it looks for more: each look costs a trip to another core's cache.
  if (thread != 0) unfinished_.fetch_sub(std::exchange(done, 0), std::memory_order_release);
  for (int step = 1; step < threads_; ++step) drain(lanes_[(thread + step) % threads_], false);
  if (done != 0) unfinished_.fetch_sub(done, std::memory_order_release);
}

bool ThreadPool::wait_for_work(int thread) {
  using Clock = std::chrono::steady_clock;
  const std::atomic<uint64_t>& range = lanes_[thread].range;
  while (!stopping_.load(std::memory_order_relaxed)) {
    const Clock::time_point deadline = Clock::now() + kSpinTime;
    int checks = 0;
    do {
      for (int spin = 0; spin < kSpinsPerCheck; ++spin) {
        if (has_tasks(range.load(std::memory_order_relaxed))) return true;
        relax();
      }
      // With more threads than processors, one that has work is waiting for this one.
      if (++checks % kChecksPerYield == 0) sched_yield();
    } while (Clock::now() < deadline);
    pthread_mutex_lock(&mutex_);
    sleepers_.fetch_add(1, std::memory_order_relaxed);
    std::atomic_thread_fence(std::memory_order_seq_cst);
    if (!stopping_ && !has_tasks(range.load(std::memory_order_relaxed))) pthread_cond_wait(&wake_, &mutex_);
    pthread_mutex_unlock(&mutex_);
  }
  return false;
}

}  // namespace rp
