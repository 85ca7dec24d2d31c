#include "support/table.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/terminal.h"
#include "support/text.h"

namespace cli {
namespace {

size_t character_count(const std::string& text) {
  return static_cast<size_t>(std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; }));
}

// Three digits, with units a thousand apart.
std::string with_unit(double value, std::initializer_list<const char*> units) {
  const auto* unit = units.begin();
  for (; value >= 999.5 && unit + 1 != units.end(); ++unit) value /= 1000;
  const int decimals = unit == units.begin() || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
  return fmt::format("{:.{}f}{}", value, decimals, *unit);
}

}  // namespace

Table::Table(std::vector<std::string> headings) {
  for (std::string& heading : headings) {
    right_aligned_.push_back(heading.starts_with('>'));
    if (right_aligned_.back()) heading.erase(0, 1);
  }
  rows_.push_back(std::move(headings));
}

void Table::add(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = printable(cell);
  cells.resize(right_aligned_.size());
  rows_.push_back(std::move(cells));
}

void Table::print(const std::string& title) const {
  constexpr size_t kWidestColumn = 60;  // A longer cell pushes only its own row aside.
  if (rows_.size() == 1) return;
  if (!title.empty()) fmt::print("\n{}\n", coloured(printable(title), Colour::kBold));
  std::vector<std::string> lines(rows_.size());
  for (size_t column = 0; column < right_aligned_.size(); ++column) {
    size_t width = 0;
    for (size_t row = 1; row < rows_.size(); ++row) width = std::max(width, character_count(rows_[row][column]));
    if (width == 0) continue;
    width = std::clamp(width, rows_[0][column].size(), kWidestColumn);
    for (size_t row = 0; row < rows_.size(); ++row) {
      const std::string& cell = rows_[row][column];
      const std::string gap(width - std::min(width, character_count(cell)), ' ');
      lines[row] += "  " + (right_aligned_[column] ? gap + cell : cell + gap);
    }
  }
  for (std::string& line : lines) {
    line.erase(line.find_last_not_of(' ') + 1);
    if (!line.empty()) fmt::print("{}\n", line);
  }
}

std::string duration_text(double seconds) { return with_unit(seconds * 1e9, {" ns", " us", " ms", " s"}); }
std::string size_text(uint64_t bytes) { return with_unit(static_cast<double>(bytes), {" B", " kB", " MB", " GB"}); }
std::string count_text(uint64_t count) { return with_unit(static_cast<double>(count), {"", " k", " M", " G", " T"}); }

}  // namespace cli
