#include "import/tflite/operator_table.h"

#include "import/tflite/operator_list.h"
#include "selection/kept.h"
#include "selection/kept_entries.h"
#include "selection/require.h"

namespace rp::tflite {
namespace {

struct Selected {
  static constexpr bool keeps(const OperatorEntry& entry) { return keeps_line("operator ", entry.name); }
};
constexpr auto kOperators = kept_entries<kAllOperators, Selected>();

// Writes a line for each builtin code, as line_of() takes them, and returns their size.
constexpr size_t write_names(char* text) {
  size_t size = 0;
  const auto add = [&](char character) {
    if (text != nullptr) text[size] = character;
    ++size;
  };
  for (int32_t code = -1; const OperatorEntry& entry : kAllOperators) {
    if (entry.code == kCustomCode) continue;
    for (; code < entry.code; ++code) add('\n');
    for (const char character : std::string_view(entry.name)) add(character);
  }
  add('\n');
  return size;
}

constexpr auto kNames = [] {
  std::array<char, write_names(nullptr)> text{};
  write_names(text.data());
  return text;
}();

}  // namespace

std::span<const OperatorEntry> operator_table() { return kOperators; }

std::string_view builtin_name(int32_t code) {
  return code < 0 ? "" : line_of({kNames.data(), kNames.size()}, static_cast<size_t>(code));
}

const OperatorEntry* find_operator(int32_t code, std::string_view name) {
  if (name.starts_with("Flex")) name = "Flex";  // One reader serves all of TensorFlow's operators.
  for (const OperatorEntry& entry : kOperators) {
    if (entry.code != code || (code == kCustomCode && entry.name != name)) continue;
    note_operator("operator", entry.name);
    return &entry;
  }
  return nullptr;
}

}  // namespace rp::tflite
