#include "base/processors.h"

#include <gtest/gtest.h>
#include <sched.h>

#include <filesystem>
#include <thread>

#include "base/control_groups.h"
#include "base/system.h"

namespace rp {
namespace {

// A stand-in for /proc and /sys.
class Processors : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(mkdtemp(root_.data()), nullptr);
    if (available_processors(root()) < 2) GTEST_SKIP() << "needs two processors";
  }
  void TearDown() override { std::filesystem::remove_all(root_); }

  const char* root() const { return root_.c_str(); }
  void write(const std::string& path, std::string_view text) const {
    ASSERT_TRUE(make_folders(root_ + path.substr(0, path.rfind('/'))).ok());
    ASSERT_TRUE(replace_file(root_ + path, text).ok());
  }
  void set_capacities(int of_this_one, int of_others) const {
    cpu_set_t mask;
    ASSERT_EQ(sched_getaffinity(0, sizeof mask, &mask), 0);
    for (int i = 0, capacity = of_this_one; i < CPU_SETSIZE; ++i) {
      if (!CPU_ISSET(i, &mask)) continue;
      write(format("/sys/devices/system/cpu/cpu{}/cpu_capacity", i),
            format("{}\n", std::exchange(capacity, of_others)));
    }
  }

 private:
  std::string root_ = ::testing::TempDir() + "processors-XXXXXX";
};

TEST_F(Processors, TheAffinityMaskBoundsThem) {
  std::thread([this] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(available_processors(root()), 1);
    EXPECT_EQ(fast_processors(root()), 1);
  }).join();
}

TEST_F(Processors, LittleCoresAreNotFast) {
  const int all = available_processors(root());
  EXPECT_EQ(fast_processors(root()), all);
  set_capacities(1024, 414);
  EXPECT_EQ(fast_processors(root()), 1);
  EXPECT_EQ(available_processors(root()), all);
  set_capacities(1024, 900);
  EXPECT_EQ(fast_processors(root()), all);
}

TEST_F(Processors, TheQuotaOfAnyEnclosingGroupBoundsThem) {
  const int all = available_processors(root());
  write("/proc/self/cgroup", "0::/outer/inner\n");
  write("/sys/fs/cgroup/outer/inner/cpu.max", "max 100000\n");
  EXPECT_EQ(available_processors(root()), all);
  write("/sys/fs/cgroup/outer/cpu.max", "150000 100000\n");
  EXPECT_EQ(available_processors(root()), 2);
  write("/sys/fs/cgroup/cpu.max", "50000 100000\n");
  EXPECT_EQ(available_processors(root()), 1);
  EXPECT_EQ(fast_processors(root()), 1);
}

TEST_F(Processors, TheOlderKindOfQuotaCountsToo) {
  const int all = available_processors(root());
  write("/proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/job\n");
  write("/sys/fs/cgroup/cpu/job/cpu.cfs_period_us", "100000\n");
  write("/sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(available_processors(root()), all);
  write("/sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "100000\n");
  EXPECT_EQ(available_processors(root()), 1);
}

TEST_F(Processors, GroupsBoundMemoryLikewise) {
  write("/proc/self/cgroup", "4:memory:/job\n0::/outer/inner\n");
  write("/sys/fs/cgroup/outer/inner/memory.max", "max\n");
  EXPECT_EQ(memory_quota(root()), INT64_MAX);
  write("/sys/fs/cgroup/outer/memory.max", "8000000000\n");
  EXPECT_EQ(memory_quota(root()), 8'000'000'000);
  write("/sys/fs/cgroup/memory/job/memory.limit_in_bytes", "5000000000\n");
  EXPECT_EQ(memory_quota(root()), 5'000'000'000);
}

}  // namespace
}  // namespace rp
