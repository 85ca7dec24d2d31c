// Lines as TensorFlow Lite's tools print them.
#pragma once

#include <fmt/core.h>

#include <cstdio>
#include <utility>

#include "support/text.h"

namespace cli {

template <class... Arguments>
void log_info(fmt::format_string<Arguments...> message, Arguments&&... arguments) {
  fmt::print("INFO: {}\n", printable(fmt::format(message, std::forward<Arguments>(arguments)...)));
  std::fflush(stdout);
}

inline void log_problem(const char* level, std::string_view message) {
  fmt::print(stderr, "{}: {}\n", level, printable(message));
}

}  // namespace cli
