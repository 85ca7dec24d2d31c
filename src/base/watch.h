// What may end a call of the API early: another thread, a deadline, a memory limit, or the calling thread's own check.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "base/status.h"

namespace rp {

// Counts the Buffers that one watch's calls have allocated, for as long as they live.
struct MemoryBudget {
  std::atomic<uint64_t> used{0};
  uint64_t limit = UINT64_MAX;
  bool refused = false;  // Set when an allocation fails, for whoever can free something.

  // Whether memory that is only kept for later could stand in the way of another size.
  bool tight() const { return used > limit / 8; }
};

// Watches over one call at a time: a load, or any call on one runner.
class Watch {
 public:
  // Makes the watch this thread's current one while it lives.
  class Scope {
   public:
    explicit Scope(Watch& watch);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

    // Fails if another call was in progress.
    Status entered() const;

   private:
    Watch* watch_ = nullptr;
    Watch* outer_;
  };

  using Check = int (*)(void* context);

  // Null outside a call, and on a pool's workers.
  static Watch* current();
  // `check` is asked now and then during this thread's calls; a result other than 0 cancels.
  static void set_thread_check(Check check, void* context);

  // 0 for no deadline, and for as much memory as the machine has.
  void set_limits(int64_t deadline_ms, uint64_t memory_limit_mb);
  const std::shared_ptr<MemoryBudget>& budget() const { return budget_; }

  // Sets address space aside until the call ends, for the containers that describe `items` operators and tensors: they
  // can't report a failure. It is never touched, so it takes no memory.
  Status keep_headroom(uint64_t items);
  // For an allocation that can't report its failure: gives up the headroom, and ends the call at its next poll.
  void run_out_of_memory();

  // From any thread or a signal handler. Does nothing between calls.
  void cancel() { stop(State::kCancelled); }
  // From any thread.
  bool stopped() const { return state_.load(std::memory_order_relaxed) > State::kRunning; }
  // From the calling thread, at least every few milliseconds. Returns stopped().
  bool poll() {
    if (timed_) look_at_clock();
    return stopped();
  }
  // Why it stopped.
  Status failure() const;

 private:
  enum class State : uint8_t { kIdle, kRunning, kCancelled, kLate, kOutOfMemory };

  void stop(State reason);
  void look_at_clock();
  void drop_headroom();

  std::atomic<State> state_{State::kIdle};
  bool timed_ = false;
  int64_t deadline_ms_ = 0;
  int64_t start_ms_ = 0;
  int64_t next_check_ms_ = 0;
  void* headroom_ = nullptr;
  size_t headroom_bytes_ = 0;
  std::shared_ptr<MemoryBudget> budget_ = std::make_shared<MemoryBudget>();
};

// For a long loop: fails once the present call is to end.
Status check_interrupt();

// The same for a loop whose turns are too short to ask in each. After one step has failed, all do.
class Pacer {
 public:
  // `work` is about the number of elements that the turn touches.
  Status step(int64_t work = 1) {
    if ((left_ -= work) > 0) [[likely]] {
      return {};
    }
    return check();
  }

 private:
  Status check();

  static constexpr int64_t kWorkPerCheck = 1 << 14;
  int64_t left_ = kWorkPerCheck;
};

// Watch::keep_headroom() for the present call, if there is one.
Status keep_headroom(uint64_t items);

}  // namespace rp
