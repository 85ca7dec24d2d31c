// redpoll inspect
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/model_file.h"

namespace cli {

struct InspectArguments {
  ModelArguments model;
  std::vector<std::string> shapes;
  std::optional<std::string> html;
  bool operators = false;
  bool json = false;
};

void inspect_command(const InspectArguments& arguments);

}  // namespace cli
