#include "base/processors.h"

#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "base/format.h"

namespace rp {
namespace {

// Empty if it can't be read.
std::string read_small_file(const std::string& path) {
  char text[4096];
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return {};
  const ssize_t size = read(descriptor, text, sizeof text);
  close(descriptor);
  return {text, static_cast<size_t>(std::max<ssize_t>(size, 0))};
}

long read_number(const std::string& path) { return std::strtol(read_small_file(path).c_str(), nullptr, 10); }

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

// In whole processors, rounded up. "max" and -1 stand for no quota.
long quota_in(const std::string& folder, bool unified) {
  const std::string text = read_small_file(folder + (unified ? "/cpu.max" : "/cpu.cfs_quota_us"));
  char* rest = nullptr;
  const long quota = std::strtol(text.c_str(), &rest, 10);
  if (quota <= 0) return INT_MAX;
  const long period = unified ? std::strtol(rest, nullptr, 10) : read_number(folder + "/cpu.cfs_period_us");
  return period > 0 ? (quota - 1) / period + 1 : INT_MAX;
}

// Each line is "number:controllers:path". Any group above the process's own may set the limit.
int least_quota(const char* root) {
  long least = INT_MAX;
  const std::string groups = read_small_file(format("{}/proc/self/cgroup", root));
  for (size_t start = 0, end = 0; (end = groups.find('\n', start)) != std::string::npos; start = end + 1) {
    const size_t first = groups.find(':', start) + 1;
    const size_t second = groups.find(':', first);
    if (second > end) continue;
    const bool unified = first == second;
    if (!unified && format(",{},", groups.substr(first, second - first)).find(",cpu,") == std::string::npos) continue;
    for (std::string path = groups.substr(second + 1, end - second - 1);;) {
      least = std::min(least, quota_in(format("{}/sys/fs/cgroup{}{}", root, unified ? "" : "/cpu", path), unified));
      if (path.find('/') == std::string::npos) break;
      path.resize(path.rfind('/'));
    }
  }
  return static_cast<int>(least);
}

}  // namespace

int available_processors(const char* root) {
  return std::min(static_cast<int>(allowed_processors().size()), least_quota(root));
}

int fast_processors(const char* root) {
  std::vector<long> speeds;
  for (const int processor : allowed_processors()) {
    speeds.push_back(read_number(format("{}/sys/devices/system/cpu/cpu{}/cpu_capacity", root, processor)));
  }
  const auto [slowest, fastest] = std::ranges::minmax(speeds);
  const auto fast = std::ssize(speeds) - (4 * slowest < 3 * fastest ? std::ranges::count(speeds, slowest) : 0);
  return std::min(static_cast<int>(fast), least_quota(root));
}

}  // namespace rp
