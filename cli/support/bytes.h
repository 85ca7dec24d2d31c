// Integers within byte strings.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace cli {

enum class Endian { kLittle, kBig };

// Reads up to four bytes. Those beyond the end count as zero.
inline uint32_t read_uint(std::string_view bytes, size_t offset, size_t width, Endian endian = Endian::kLittle) {
  uint32_t value = 0;
  for (size_t i = 0; i < width && offset < bytes.size() && i < bytes.size() - offset; ++i) {
    const size_t place = endian == Endian::kLittle ? i : width - 1 - i;
    value |= uint32_t{static_cast<uint8_t>(bytes[offset + i])} << (8 * place);
  }
  return value;
}

inline void append_little_endian(std::string& bytes, uint64_t value, size_t width) {
  for (size_t i = 0; i < width; ++i) bytes += static_cast<char>(value >> (8 * i));
}

uint32_t crc32(std::string_view bytes);

}  // namespace cli
