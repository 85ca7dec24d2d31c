// What runs where: `redpoll devices`, and the report of `--placement`.
#pragma once

#include "redpoll/redpoll.hpp"

namespace cli {

void devices_command(bool json);

// To standard error, so that the results stay apart.
void print_placement(redpoll::Runner& runner, size_t graphs);

}  // namespace cli
