#include "selection/needs.h"

#include "base/format.h"

namespace rp {
namespace {

constinit thread_local Needs* current_needs = nullptr;

}  // namespace

Needs::Needs() { current_needs = this; }

Needs::~Needs() { current_needs = nullptr; }

Needs* Needs::current() { return current_needs; }

void Needs::add(const Parts& parts) {
  for (size_t index = 0; index < Parts::kCount; ++index) {
    if (parts.has_index(index)) lines_.emplace(line_of(kPartNames, index));
  }
}

void Needs::add(std::string_view kind, std::string_view name) { lines_.insert(format("{} {}", kind, name)); }

std::string Needs::text() const {
  std::string text;
  for (const std::string& line : lines_) text += line + '\n';
  return text;
}

}  // namespace rp
