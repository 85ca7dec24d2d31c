// redpoll run
#pragma once

#include <optional>
#include <string>

#include "inputs/input.h"

namespace cli {

enum class Drawing { kBest, kImage, kSegments };

struct RunArguments {
  ModelArguments model;
  InputArguments inputs;
  std::optional<std::string> labels;
  std::optional<std::string> output;
  std::optional<std::string> draw;
  Drawing draw_as = Drawing::kBest;
  unsigned top = 5;
  double threshold = 0.5;
  bool json = false;
  bool placement = false;
};

void run_command(const RunArguments& arguments);

}  // namespace cli
