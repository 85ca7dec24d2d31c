#include "formats/jpeg.h"

#include "support/bytes.h"

namespace cli {

std::vector<std::string_view> jpeg_segments(std::string_view file, uint8_t marker) {
  constexpr uint32_t kFill = 0xFF, kFirstRestart = 0xD0, kEndOfImage = 0xD9;
  std::vector<std::string_view> segments;
  for (size_t at = file.find('\xFF'); at < file.size() && file.size() - at >= 4; at = file.find('\xFF', at + 1)) {
    const uint32_t found = read_uint(file, at + 1, 1), size = read_uint(file, at + 2, 2, Endian::kBig);
    if (found == kEndOfImage) break;
    const bool has_content = found != 0 && found != kFill && (found < kFirstRestart || found > kEndOfImage);
    if (!has_content) continue;
    if (found == marker) segments.push_back(file.substr(at + 4, size - 2));
    at += 1 + size;
  }
  return segments;
}

bool has_oversized_huffman_table(std::string_view file) {
  constexpr uint8_t kHuffmanTables = 0xC4;
  constexpr size_t kCodeLengths = 16, kMostCodes = 256;
  for (const std::string_view segment : jpeg_segments(file, kHuffmanTables)) {
    // A table is its number, a count for each code length, and the codes. A decoder reads it even past the segment.
    const auto start = static_cast<size_t>(segment.data() - file.data());
    for (size_t at = start; at < start + segment.size();) {
      size_t codes = 0;
      for (size_t length = 1; length <= kCodeLengths; ++length) codes += read_uint(file, at + length, 1);
      if (codes > kMostCodes) return true;
      at += 1 + kCodeLengths + codes;
    }
  }
  return false;
}

}  // namespace cli
