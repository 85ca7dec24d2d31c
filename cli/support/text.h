// Text from files, which may hold anything, on its way to a terminal.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cli {

// Escapes control characters, direction overrides and bytes that aren't UTF-8.
std::string printable(std::string_view text);

void append_utf8(std::string& text, char32_t code);

std::string_view trimmed(std::string_view text);

// Empty text has no parts.
std::vector<std::string> split(std::string_view text, char separator);
std::string joined(const std::vector<std::string>& parts, std::string_view separator = ", ");

std::optional<int64_t> parse_integer(std::string_view text);

}  // namespace cli
