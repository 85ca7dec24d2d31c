#pragma once

#include <string>
#include <vector>

#include "bench/profile.h"

namespace cli {

// The three tables of --enable_op_profiling. A node is one of Redpoll's steps, named after the operators in it.
std::string op_report(const std::vector<Step>& steps, bool as_csv);

}  // namespace cli
