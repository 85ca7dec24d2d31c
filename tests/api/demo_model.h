// What the API tests know of examples/shapes/shapes.tflite.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <span>
#include <string>
#include <vector>

namespace demo {

inline constexpr const char* kPath = REDPOLL_DEMO_MODEL;
inline constexpr std::array<int64_t, 4> kInputDims = {1, 32, 32, 3};
inline constexpr size_t kClasses = 8, kCircle = 0, kSquare = 2;

inline std::string content() {
  std::string bytes(200'000, '\0');
  std::FILE* file = std::fopen(kPath, "rb");
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), file));
  std::fclose(file);
  return bytes;
}

inline std::vector<int8_t> picture_of(size_t shape) {
  std::vector<int8_t> pixels;
  for (int y = -16; y < 16; ++y) {
    for (int x = -16; x < 16; ++x) {
      const bool inside = shape == kCircle ? x * x + y * y < 121 : std::max(x * x, y * y) < 81;
      pixels.insert(pixels.end(), 3, inside ? 100 : -100);
    }
  }
  return pixels;
}

inline size_t best_class(std::span<const int8_t> scores) { return std::ranges::max_element(scores) - scores.begin(); }

}  // namespace demo
