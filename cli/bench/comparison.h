// redpoll bench --compare
#pragma once

#include <string>
#include <vector>

#include "bench/benchmark.h"

namespace cli {

struct Candidate {
  ModelArguments model;
  std::string flags;  // That choose it.
  Engine engine;
  Timing timing;
  double difference = 0;  // Of its outputs from the reference's.
  bool agrees = true;
  size_t fallbacks = 0;  // Operators that a GPU leaves to the CPU.
  std::string problem;   // Why it didn't run.
};

struct Comparison {
  std::vector<Candidate> candidates;
  size_t fastest = 0;
  size_t quickest_start = 0;  // From loading to the first result.

  void print() const;
  Json json() const;
};

// Tries every back end, device, precision and thread count, or those of them that the arguments leave open.
Comparison compare(const BenchArguments& arguments, Notes& notes);

}  // namespace cli
