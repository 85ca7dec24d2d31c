#include "base/watch.h"

#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "base/control_groups.h"
#include "base/system.h"

namespace rp {
namespace {

// A check may be slow: Python's waits for the interpreter's lock.
constexpr int64_t kCheckIntervalMs = 40;

struct ThreadState {
  Watch* watch;
  Watch::Check check;
  void* context;
};
constinit thread_local ThreadState this_thread{};

// Good to a few milliseconds, and several times cheaper than the fine clock.
int64_t now_ms() {
  timespec time{};
#ifdef CLOCK_MONOTONIC_COARSE
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
#else
  clock_gettime(CLOCK_MONOTONIC, &time);
#endif
  return int64_t{time.tv_sec} * 1000 + time.tv_nsec / 1000000;
}

uint64_t available_memory() {
  static const int64_t quota = memory_quota("");
  const int64_t pages = sysconf(_SC_PHYS_PAGES);
  return static_cast<uint64_t>(pages > 0 ? std::min(quota, pages * sysconf(_SC_PAGESIZE)) : quota);
}

}  // namespace

Watch::Scope::Scope(Watch& watch) : outer_(this_thread.watch) {
  State idle = State::kIdle;
  if (!watch.state_.compare_exchange_strong(idle, State::kRunning, std::memory_order_acquire)) return;
  this_thread.watch = watch_ = &watch;
  watch.timed_ = watch.deadline_ms_ != 0 || this_thread.check != nullptr;
  if (!watch.timed_) return;
  watch.start_ms_ = now_ms();
  watch.next_check_ms_ = watch.start_ms_ + kCheckIntervalMs;
}

Watch::Scope::~Scope() {
  if (watch_ == nullptr) return;
  this_thread.watch = outer_;
  watch_->drop_headroom();
  watch_->state_.store(State::kIdle, std::memory_order_release);
}

Status Watch::Scope::entered() const {
  if (watch_ != nullptr) return {};
  return invalid_argument("the runner is in the middle of another call; give each thread a runner of its own");
}

Watch* Watch::current() { return this_thread.watch; }

void Watch::set_thread_check(Check check, void* context) {
  this_thread.check = check;
  this_thread.context = context;
}

void Watch::set_limits(int64_t deadline_ms, uint64_t memory_limit_mb) {
  deadline_ms_ = deadline_ms;
  // Past what the machine or its container has, the system would grant the memory and then kill the process for using
  // it.
  budget_->limit = memory_limit_mb != 0 ? memory_limit_mb << 20 : available_memory();
}

Status Watch::keep_headroom(uint64_t items) {
  // The largest array has a few hundred bytes an item, and for a moment exists twice over while it doubles.
  constexpr uint64_t kBytesPerItem = 1024;
  constexpr uint64_t kFewItems = 2048;  // The reserve of the library's operator new serves these.
  const uint64_t bytes = items * kBytesPerItem;
  if (items <= kFewItems || bytes <= headroom_bytes_) return {};
  drop_headroom();
  // Half as much again, so that a growing count comes here rarely.
  const auto size = static_cast<size_t>(std::min<uint64_t>(bytes + bytes / 2, SIZE_MAX));
  void* mapping = reserve_addresses(size);
  if (mapping == nullptr) {
    return error(Code::kOutOfMemory, "out of memory for {} operators and tensors; use a smaller model", items);
  }
  headroom_ = mapping;
  headroom_bytes_ = size;
  return {};
}

void Watch::drop_headroom() {
  if (headroom_bytes_ != 0) release_addresses(headroom_, std::exchange(headroom_bytes_, 0));
}

void Watch::run_out_of_memory() {
  stop(State::kOutOfMemory);
  drop_headroom();
}

void Watch::stop(State reason) {
  State running = State::kRunning;
  state_.compare_exchange_strong(running, reason, std::memory_order_relaxed);
}

void Watch::look_at_clock() {
  constexpr int64_t kClockStepMs = 10;  // So that no call is ended before its time.
  const int64_t now = now_ms();
  if (deadline_ms_ != 0 && now - start_ms_ > deadline_ms_ + kClockStepMs) stop(State::kLate);
  if (now < next_check_ms_ || this_thread.check == nullptr) return;
  if (this_thread.check(this_thread.context) != 0) cancel();
  next_check_ms_ = now_ms() + kCheckIntervalMs;
}

Status Watch::failure() const {
  const State reason = state_.load(std::memory_order_relaxed);
  if (reason == State::kCancelled) return error(Code::kCancelled, "it was cancelled");
  if (reason == State::kOutOfMemory) return error(Code::kOutOfMemory, "out of memory; free some, and try again");
  return error(Code::kDeadlineExceeded, "it passed its deadline of {} ms; raise deadline_ms, or use smaller inputs",
               deadline_ms_);
}

Status check_interrupt() {
  Watch* watch = this_thread.watch;
  return watch != nullptr && watch->poll() ? watch->failure() : Status();
}

Status Pacer::check() {
  Status status = check_interrupt();
  left_ = status.ok() ? kWorkPerCheck : 0;
  return status;
}

Status keep_headroom(uint64_t items) {
  return this_thread.watch != nullptr ? this_thread.watch->keep_headroom(items) : Status();
}

}  // namespace rp
