#include "base/processors.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "base/control_groups.h"
#include "base/format.h"

namespace rp {
namespace {

std::vector<int> allowed_processors() {
  std::vector<int> processors;
#ifdef CPU_COUNT
  if (cpu_set_t mask; sched_getaffinity(0, sizeof mask, &mask) == 0) {
    for (int i = 0; i < CPU_SETSIZE; ++i) {
      if (CPU_ISSET(i, &mask)) processors.push_back(i);
    }
    return processors;
  }
#endif
  for (int i = 0; i < std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L); ++i) processors.push_back(i);
  return processors;
}

}  // namespace

int available_processors(const char* root) {
  return static_cast<int>(std::min<int64_t>(std::ssize(allowed_processors()), processor_quota(root)));
}

int fast_processors(const char* root) {
  std::vector<int64_t> speeds;
  for (const int processor : allowed_processors()) {
    speeds.push_back(read_number(format("{}/sys/devices/system/cpu/cpu{}/cpu_capacity", root, processor)));
  }
  const auto [slowest, fastest] = std::ranges::minmax(speeds);
  const auto fast = std::ssize(speeds) - (4 * slowest < 3 * fastest ? std::ranges::count(speeds, slowest) : 0);
  return static_cast<int>(std::min<int64_t>(fast, processor_quota(root)));
}

}  // namespace rp
