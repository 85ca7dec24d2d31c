// redpoll select
#pragma once

#include <string>
#include <vector>

#include "model/model_file.h"

namespace cli {

struct SelectArguments {
  std::vector<std::string> paths;
  ModelArguments model;  // What holds for each.
  bool json = false;
};

void select_command(const SelectArguments& arguments);

}  // namespace cli
