#include "base/control_groups.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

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

// These give 0 or less for no limit, which the files spell "max" or -1.
int64_t processors_in(const std::string& folder, bool unified) {
  const std::string text = read_small_file(folder + (unified ? "/cpu.max" : "/cpu.cfs_quota_us"));
  char* rest = nullptr;
  const int64_t quota = std::strtoll(text.c_str(), &rest, 10);
  if (quota <= 0) return 0;
  const int64_t period = unified ? std::strtoll(rest, nullptr, 10) : read_number(folder + "/cpu.cfs_period_us");
  return period > 0 ? (quota - 1) / period + 1 : 0;
}

int64_t memory_in(const std::string& folder, bool unified) {
  return read_number(folder + (unified ? "/memory.max" : "/memory.limit_in_bytes"));
}

// Each line is "number:controllers:path". Any group above the process's own may set the limit.
int64_t least_limit(const char* root, const char* controller, int64_t (*limit_in)(const std::string&, bool)) {
  int64_t least = INT64_MAX;
  const std::string groups = read_small_file(format("{}/proc/self/cgroup", root));
  for (size_t start = 0, end = 0; (end = groups.find('\n', start)) != std::string::npos; start = end + 1) {
    const size_t first = groups.find(':', start) + 1;
    const size_t second = groups.find(':', first);
    if (second > end) continue;
    const bool unified = first == second;
    const std::string controllers = format(",{},", groups.substr(first, second - first));
    if (!unified && controllers.find(format(",{},", controller)) == std::string::npos) continue;
    for (std::string path = groups.substr(second + 1, end - second - 1);;) {
      const int64_t limit = limit_in(format("{}/sys/fs/cgroup/{}{}", root, unified ? "" : controller, path), unified);
      if (limit > 0) least = std::min(least, limit);
      if (path.find('/') == std::string::npos) break;
      path.resize(path.rfind('/'));
    }
  }
  return least;
}

}  // namespace

int64_t processor_quota(const char* root) { return least_limit(root, "cpu", &processors_in); }

int64_t memory_quota(const char* root) { return least_limit(root, "memory", &memory_in); }

int64_t read_number(const std::string& path) { return std::strtoll(read_small_file(path).c_str(), nullptr, 10); }

}  // namespace rp
