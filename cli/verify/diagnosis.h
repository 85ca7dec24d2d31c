// Finds the operator that is to blame for a wrong result.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "verify/trial.h"

namespace cli {

struct Finding {
  const char* kind;             // "nan", "overflow", "precision" or "divergence".
  std::optional<size_t> index;  // In the runner's graph. None where no single operator shows the fault.
  Operator op;
  std::string cause;  // Follows the operator's name in a sentence.
};

// The first operator that makes a NaN on the reference, in this example.
std::optional<Finding> find_nan(const Trial& trial, size_t example);

// The operators whose results or weights lie beyond fp16's range on the reference.
std::vector<Finding> find_overflows(const Trial& trial);

// The first operator whose result differs from the reference's, when each is computed by itself.
Finding find_divergence(const Trial& trial, const redpoll::Options& options, size_t example, double tolerance);

struct Cure {
  Finding culprit;
  std::string fp32_operators;
  double difference = 0;
};

// Few operators that make an fp16 run agree when they stay in fp32; the cure has been run. None if not even all do.
std::optional<Cure> find_cure(const Trial& trial, const std::vector<Finding>& overflows, double tolerance,
                              Progress& progress);

}  // namespace cli
