// Time and memory as a benchmark sees them.
#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

namespace cli {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// The least sample that this share of them don't exceed. They are sorted, and there is at least one.
double percentile(const std::vector<double>& sorted, double share);

// The most that this process has had resident.
uint64_t peak_memory();

}  // namespace cli
