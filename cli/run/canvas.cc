#include "run/canvas.h"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb_easy_font.h>
#pragma GCC diagnostic pop

#include <algorithm>
#include <cmath>

namespace cli {
namespace {

constexpr size_t kSmallestSide = 320, kPixelsPerUnit = 320;
constexpr double kTagUnits = 12, kMarginUnits = 2;

// NaN counts as 0.
size_t pixel_within(double position, size_t size) {
  return position > 0 ? static_cast<size_t>(std::min(std::round(position), static_cast<double>(size))) : 0;
}

std::string in_ascii(std::string_view text) {
  constexpr size_t kLongestTag = 80;
  std::string result;
  for (const char byte : text.substr(0, kLongestTag)) {
    if ((byte & 0xC0) != 0x80) result += byte >= ' ' && byte <= '~' ? byte : '?';
  }
  return result;
}

}  // namespace

Rgb class_colour(int64_t index) {
  constexpr Rgb kPalette[] = {{255, 196, 0},  {0, 200, 255},   {255, 110, 160}, {110, 230, 90},
                              {255, 140, 60}, {180, 150, 255}, {60, 230, 200},  {235, 235, 130},
                              {255, 95, 95},  {130, 175, 255}, {230, 130, 240}};
  return kPalette[static_cast<uint64_t>(index) % std::size(kPalette)];
}

Canvas::Canvas(const Picture& picture) {
  const size_t longer = std::max(picture.width, picture.height), factor = (kSmallestSide + longer - 1) / longer;
  picture_ = {picture.width * factor, picture.height * factor};
  picture_.pixels.reserve(picture.pixels.size() * factor * factor);
  for (size_t y = 0; y < picture_.height; ++y) {
    for (size_t x = 0; x < picture_.width; ++x) {
      const uint8_t* pixel = &picture.pixels[(y / factor * picture.width + x / factor) * Picture::kChannels];
      picture_.pixels.insert(picture_.pixels.end(), pixel, pixel + Picture::kChannels);
    }
  }
  unit_ = std::max(std::round(static_cast<double>(longer * factor) / kPixelsPerUnit), 2.0);
}

double Canvas::tag_height() const { return kTagUnits * unit_; }

void Canvas::blend(size_t x, size_t y, Rgb colour, double opacity) {
  uint8_t* pixel = &picture_.pixels[(y * picture_.width + x) * Picture::kChannels];
  for (size_t c = 0; c < colour.size(); ++c) {
    pixel[c] = static_cast<uint8_t>(std::lround(pixel[c] + opacity * (colour[c] - pixel[c])));
  }
}

void Canvas::fill(double left, double top, double right, double bottom, Rgb colour) {
  const size_t first = pixel_within(left, picture_.width), end = pixel_within(right, picture_.width);
  for (size_t y = pixel_within(top, picture_.height); y < pixel_within(bottom, picture_.height); ++y) {
    for (size_t x = first; x < end; ++x) blend(x, y, colour, 1);
  }
}

void Canvas::frame(double left, double top, double right, double bottom, Rgb colour) {
  left = std::max(left, 0.0), right = std::min(right, static_cast<double>(picture_.width));
  top = std::max(top, 0.0), bottom = std::min(bottom, static_cast<double>(picture_.height));
  fill(left, top, right, top + unit_, colour);
  fill(left, bottom - unit_, right, bottom, colour);
  fill(left, top, left + unit_, bottom, colour);
  fill(right - unit_, top, right, bottom, colour);
}

void Canvas::tag(double left, double top, std::string_view text, Rgb colour) {
  std::string ascii = in_ascii(text);
  const double width = (stb_easy_font_width(ascii.data()) + 2 * kMarginUnits) * unit_;
  left = std::round(std::max(std::min(left, static_cast<double>(picture_.width) - width), 0.0));
  top = std::round(std::max(std::min(top, static_cast<double>(picture_.height) - tag_height()), 0.0));
  const auto collides = [&](const Patch& other) {
    return std::abs(other.top - top) < tag_height() && other.left < left + width && left < other.right;
  };
  while (top < static_cast<double>(picture_.height) && std::ranges::any_of(tags_, collides)) top += unit_;
  if (top + tag_height() > static_cast<double>(picture_.height)) return;
  tags_.push_back({left, top, left + width});
  fill(left, top, left + width, top + tag_height(), colour);

  struct Corner {
    float x, y, z;
    uint8_t colour[4];
  };
  constexpr size_t kMostStrokes = 16;  // In a character.
  std::vector<std::array<Corner, 4>> strokes(ascii.size() * kMostStrokes);
  strokes.resize(
      static_cast<size_t>(stb_easy_font_print(kMarginUnits, kMarginUnits, ascii.data(), nullptr, strokes.data(),
                                              static_cast<int>(strokes.size() * sizeof strokes[0]))));
  for (const auto& corners : strokes) {
    fill(left + corners[0].x * unit_, top + corners[0].y * unit_, left + corners[2].x * unit_,
         top + corners[2].y * unit_, {0, 0, 0});
  }
}

}  // namespace cli
