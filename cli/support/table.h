// Tables and quantities for people to read.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace cli {

class Table {
 public:
  // A column whose heading starts with '>' is aligned to the right. If all headings are empty, that row is left out.
  explicit Table(std::vector<std::string> headings);

  // The cells may hold anything. Columns in which all are empty are left out.
  void add(std::vector<std::string> cells);

  // An empty table prints nothing.
  void print(const std::string& title = {}) const;

 private:
  std::vector<bool> right_aligned_;
  std::vector<std::vector<std::string>> rows_;
};

std::string duration_text(double seconds);  // "1.25 ms"
std::string size_text(uint64_t bytes);      // "3.40 MB"
std::string count_text(uint64_t count);     // "301 M"

}  // namespace cli
