#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/limits.h"

namespace cli {

// Upright 8-bit RGB, row by row.
struct Picture {
  static constexpr size_t kChannels = 3;

  size_t width = 0;
  size_t height = 0;
  std::vector<uint8_t> pixels;
};

// Whether the bytes begin like a JPEG or a PNG file.
bool is_picture(std::string_view bytes);

// Gives what a viewer shows: turned as its EXIF data says, and white where it is transparent. `path` is for messages.
Picture decode_picture(std::string_view bytes, const std::string& path, const Limits& limits);

std::string encode_png(const Picture& picture);

}  // namespace cli
