// redpoll bench
#pragma once

#include <optional>
#include <string>

#include "inputs/input.h"

namespace cli {

struct BenchArguments {
  ModelArguments model;
  InputArguments inputs;
  double seconds = 1;
  std::optional<unsigned> runs;  // In place of `seconds`.
  bool profile = false;
  bool compare = false;
  bool json = false;
  std::optional<std::string> trace;
  std::optional<std::string> html;
};

void bench_command(const BenchArguments& arguments);

}  // namespace cli
