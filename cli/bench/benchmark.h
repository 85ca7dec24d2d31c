// Times a model with one set of options.
#pragma once

#include <optional>

#include "bench/clock.h"
#include "bench/command.h"
#include "bench/profile.h"

namespace cli {

// In seconds.
struct Timing {
  double load = 0;  // Reading, planning, packing weights and compiling shaders.
  double first_run = 0;
  double least = 0, median = 0, p90 = 0, p99 = 0;
  size_t runs = 0;

  Json json() const;
};

class Benchmark {
 public:
  // Loads the model, feeds it and runs it once.
  Benchmark(const ModelArguments& model, const BenchArguments& arguments, Notes& notes);

  // Warms up, and then times runs. Profiled runs are made in between, so that both kinds meet the same disturbances.
  void measure(bool with_profile, Progress& progress);

  Session& session() { return session_; }
  const Timing& timing() const { return timing_; }
  uint64_t peak_bytes() const { return peak_bytes_; }  // Before the benchmark's own records take any.
  std::optional<Profile>& profile() { return profile_; }

 private:
  double timed_run();

  const BenchArguments& arguments_;
  Stopwatch since_start_;
  ModelFile file_;
  Session session_;
  Timing timing_;
  uint64_t peak_bytes_ = 0;
  std::optional<Profile> profile_;
};

}  // namespace cli
