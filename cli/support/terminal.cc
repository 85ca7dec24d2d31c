#include "support/terminal.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>

#include "support/text.h"

namespace cli {
namespace {

bool is_terminal(std::FILE* stream) {
  const char* kind = std::getenv("TERM");
  return isatty(fileno(stream)) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

// Leaves the cursor at the start of the line, so that any message replaces it.
void rewrite_line(std::string_view text) {
  if (is_terminal(stderr)) std::fputs(fmt::format("\x1b[K{}\r", text).c_str(), stderr);
}

}  // namespace

std::string coloured(std::string_view text, Colour colour, std::FILE* stream) {
  const char* refused = std::getenv("NO_COLOR");
  if (!is_terminal(stream) || (refused != nullptr && *refused != '\0')) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(colour), text);
}

void tell(std::string_view kind, std::string_view message) {
  std::fflush(stdout);  // Keeps the order where both streams go to one place.
  rewrite_line("");
  const std::string label = coloured(kind, kind == "error" ? Colour::kRed : Colour::kYellow, stderr);
  std::fputs(fmt::format("{}: {}\n", label, printable(message)).c_str(), stderr);
}

Progress::~Progress() { rewrite_line(""); }

void Progress::start(std::string task) {
  task_ = std::move(task);
  shown_ = std::chrono::steady_clock::now();
  rewrite_line(task_);
}

void Progress::advance(double share_done) {
  const auto now = std::chrono::steady_clock::now();
  if (now - shown_ < std::chrono::milliseconds(100)) return;
  shown_ = now;
  rewrite_line(fmt::format("{} {:3.0f}%", task_, 100 * (share_done < 1 ? share_done : 1)));
}

}  // namespace cli
