// redpoll verify
#pragma once

#include <optional>

#include "inputs/input.h"

namespace cli {

struct VerifyArguments {
  ModelArguments model;
  InputArguments inputs;
  std::optional<double> tolerance;
  bool json = false;
};

// Whether the results are right.
bool verify_command(const VerifyArguments& arguments);

}  // namespace cli
