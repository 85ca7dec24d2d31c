// The outer structure of a JPEG file.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace cli {

inline constexpr std::string_view kJpegMagic = "\xFF\xD8\xFF";

// The content of each segment with this marker, cut short where the file is.
std::vector<std::string_view> jpeg_segments(std::string_view file, uint8_t marker);

// Before version 2.28, stb_image writes out of bounds for a Huffman table of more than 256 codes.
bool has_oversized_huffman_table(std::string_view file);

}  // namespace cli
