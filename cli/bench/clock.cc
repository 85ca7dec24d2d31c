#include "bench/clock.h"

#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "support/files.h"

namespace cli {

double percentile(const std::vector<double>& sorted, double share) {
  return sorted[std::max<size_t>(static_cast<size_t>(std::ceil(share * static_cast<double>(sorted.size()))), 1) - 1];
}

uint64_t peak_memory() {
  // getrusage() also counts what the parent held when it started this process.
  constexpr std::string_view kField = "VmHWM:";
  const std::string path = "/proc/self/status", status = is_file(path) ? read_file(path) : "";
  if (const size_t at = status.find(kField); at != status.npos) {
    return uint64_t{1024} * std::strtoull(&status[at + kField.size()], nullptr, 10);
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return uint64_t{1024} * static_cast<uint64_t>(usage.ru_maxrss);
}

}  // namespace cli
