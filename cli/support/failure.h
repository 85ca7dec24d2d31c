// How a command gives up. A message names the cause and, after a semicolon, the remedy.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace cli {

// The command line is wrong, whatever the files hold. It has an exit status of its own.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class Error = std::runtime_error, class... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> message, Arguments&&... arguments) {
  throw Error(fmt::format(message, std::forward<Arguments>(arguments)...));
}

}  // namespace cli
