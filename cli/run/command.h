// redpoll run
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model_file.h"

namespace cli {

struct RunArguments {
  ModelArguments model;
  std::vector<std::string> inputs;
  std::vector<float> mean;
  std::vector<float> stddev;
  std::optional<std::string> signature;
  std::optional<std::string> labels;
  std::optional<std::string> output;
  unsigned top = 5;
  double threshold = 0.5;
  bool json = false;
  bool placement = false;
};

void run_command(const RunArguments& arguments);

}  // namespace cli
