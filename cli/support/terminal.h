// What shows only on a terminal: colour and progress.
#pragma once

#include <chrono>
#include <cstdio>
#include <string>
#include <string_view>

namespace cli {

enum class Colour { kBold = 1, kRed = 31, kGreen = 32, kYellow = 33 };

// Unchanged unless the stream is a terminal and NO_COLOR is unset.
std::string coloured(std::string_view text, Colour colour, std::FILE* stream = stdout);

// Prints "kind: message" to stderr.
void tell(std::string_view kind, std::string_view message);

// One line on stderr that is rewritten in place, and gone at the end.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void start(std::string task);
  void advance(double share_done);  // Cheap enough to call between timed runs.

 private:
  std::string task_;
  std::chrono::steady_clock::time_point shown_;
};

}  // namespace cli
