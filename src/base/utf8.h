#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

namespace rp {

// Reads the character at `position`, which must be within the text, and moves past it. A byte that starts no valid
// sequence is one replacement character.
inline char32_t next_character(std::string_view text, size_t& position) {
  constexpr char32_t kReplacement = 0xfffd;
  const auto lead = static_cast<uint8_t>(text[position++]);
  if (lead < 0x80) return lead;
  const auto length = static_cast<size_t>(std::countl_one(lead));
  if (length < 2 || length > 4 || length - 1 > text.size() - position) return kReplacement;
  char32_t character = lead & (0x7fU >> length);
  for (const char byte : text.substr(position, length - 1)) {
    if ((byte & 0xc0) != 0x80) return kReplacement;
    character = character << 6 | (static_cast<uint8_t>(byte) & 0x3fU);
  }
  position += length - 1;
  return character;
}

// Writes up to 4 bytes, and returns their end.
inline char* put_character(char32_t character, char* out) {
  const int following = character < 0x80 ? 0 : character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
  *out++ = static_cast<char>((following == 0 ? 0 : 0xff80U >> following) | character >> (6 * following));
  for (int i = following - 1; i >= 0; --i) *out++ = static_cast<char>(0x80 | (character >> (6 * i) & 0x3f));
  return out;
}

}  // namespace rp
