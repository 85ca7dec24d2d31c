// Collects the lines of a selection while a full build loads and plans a model.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "selection/parts.h"

namespace rp {

// Hears of all that this thread asks for while it lives.
class Needs {
 public:
  Needs();
  Needs(const Needs&) = delete;
  Needs& operator=(const Needs&) = delete;
  ~Needs();

  // Null where there is none.
  static Needs* current();

  void add(const Parts& parts);
  void add(std::string_view kind, std::string_view name);
  // Sorted, each with its line break.
  std::string text() const;

 private:
  std::set<std::string> lines_;
};

}  // namespace rp
