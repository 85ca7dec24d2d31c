#include "support/text.h"

#include <fmt/core.h>

#include <bit>
#include <charconv>

namespace cli {
namespace {

struct Character {
  char32_t code = 0;
  size_t size = 0;  // 0 where the bytes are not UTF-8.
};

Character first_character(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  const auto size = static_cast<size_t>(std::countl_one(lead));
  if (size == 0) return {lead, 1};
  if (size == 1 || size > 4 || size > text.size()) return {};
  char32_t code = lead & (0x7F >> size);
  for (const char byte : text.substr(1, size - 1)) code = code << 6 | (byte & 0x3F);
  // Encoding it again shows up bad continuation bytes, overlong forms and surrogates.
  std::string encoded;
  append_utf8(encoded, code);
  return encoded == text.substr(0, size) ? Character{code, size} : Character{};
}

bool steers_terminal(char32_t code) {
  return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const auto [code, size] = first_character(text);
    if (size == 0 || (size == 1 && steers_terminal(code))) {
      result += fmt::format("\\x{:02x}", static_cast<uint8_t>(text[0]));
    } else if (steers_terminal(code)) {
      result += fmt::format("\\u{:04x}", uint32_t{code});
    } else {
      result += text.substr(0, size);
    }
    text.remove_prefix(size == 0 ? 1 : size);
  }
  return result;
}

void append_utf8(std::string& text, char32_t code) {
  if (code > 0x10FFFF || (code >= 0xD800 && code < 0xE000)) code = U'\uFFFD';
  const int tail = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  constexpr uint8_t kLead[] = {0x00, 0xC0, 0xE0, 0xF0};
  text += static_cast<char>(kLead[tail] | code >> (6 * tail));
  for (int i = tail - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3F));
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kBlank = " \t\r\n";
  const size_t first = text.find_first_not_of(kBlank);
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(kBlank) + 1 - first);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (size_t start = 0; !text.empty() && start <= text.size();) {
    start += parts.emplace_back(text.substr(start, text.find(separator, start) - start)).size() + 1;
  }
  return parts;
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) text.append(&part == parts.data() ? "" : separator).append(part);
  return text;
}

std::optional<int64_t> parse_integer(std::string_view text) {
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

}  // namespace cli
