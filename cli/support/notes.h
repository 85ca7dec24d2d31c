#pragma once

#include <fmt/core.h>

#include <set>
#include <string>
#include <utility>

#include "support/terminal.h"

namespace cli {

// Tells the user what a command assumed, each thing once however many files it applies to.
class Notes {
 public:
  template <class... Arguments>
  void add(fmt::format_string<Arguments...> message, Arguments&&... arguments) {
    const auto [note, is_new] = told_.insert(fmt::format(message, std::forward<Arguments>(arguments)...));
    if (is_new) tell("note", *note);
  }

 private:
  std::set<std::string> told_;
};

}  // namespace cli
