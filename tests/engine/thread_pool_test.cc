#include "base/thread_pool.h"

#include <gtest/gtest.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <fstream>
#include <thread>
#include <vector>

namespace rp {
namespace {

// Returns once both tasks are under way, so one of them runs on a worker. Gives that worker's id.
long meet_worker(ThreadPool& pool) {
  std::atomic<int> arrived{0};
  std::atomic<long> worker{0};
  pool.run(2, [&](int64_t /*task*/, int thread) {
    if (thread != 0) worker = syscall(SYS_gettid);
    for (++arrived; arrived < 2;) std::this_thread::yield();
  });
  return worker;
}

bool is_asleep(long thread) {
  std::string stat;
  std::getline(std::ifstream(format("/proc/self/task/{}/stat", thread)), stat);
  return stat.find(") S ") != std::string::npos;
}

TEST(ThreadPool, RunsEachTaskOnceAndOneAtATimeOnEachThread) {
  constexpr int kThreads = 4;
  ThreadPool pool;
  ASSERT_TRUE(pool.start(kThreads).ok());
  std::atomic<int> busy[kThreads] = {};
  for (int64_t round = 0; round < 3000; ++round) {
    std::vector<int> runs(static_cast<size_t>(round % 41));
    pool.run(std::ssize(runs), [&](int64_t task, int thread) {
      EXPECT_EQ(busy[thread]++, 0);
      ++runs[static_cast<size_t>(task)];
      --busy[thread];
    });
    ASSERT_EQ(runs, std::vector<int>(runs.size(), 1));
  }
}

TEST(ThreadPool, AnIdleWorkerSleepsAndWakesAgain) {
  ThreadPool pool;
  ASSERT_TRUE(pool.start(2).ok());
  const long worker = meet_worker(pool);
  for (int wait = 0; wait < 2000 && !is_asleep(worker); ++wait)
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  ASSERT_TRUE(is_asleep(worker));
  EXPECT_EQ(meet_worker(pool), worker);
}

}  // namespace
}  // namespace rp
