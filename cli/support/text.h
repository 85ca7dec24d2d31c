// Text from files, which may hold anything, on its way to a terminal.
#pragma once

#include <string>
#include <string_view>

namespace cli {

// Escapes control characters, direction overrides and bytes that aren't UTF-8.
std::string printable(std::string_view text);

// Prints "kind: message" to stderr.
void tell(std::string_view kind, std::string_view message);

void append_utf8(std::string& text, char32_t code);

std::string_view trimmed(std::string_view text);

}  // namespace cli
