// Boxes and text on a picture. Whatever lies outside it is cut off.
#pragma once

#include <array>
#include <string_view>

#include "formats/picture.h"

namespace cli {

using Rgb = std::array<uint8_t, 3>;

// Neighbouring classes get clearly different ones.
Rgb class_colour(int64_t index);

class Canvas {
 public:
  // A picture too small to write on is enlarged by a whole factor.
  explicit Canvas(const Picture& picture);

  const Picture& picture() const { return picture_; }
  double tag_height() const;

  void blend(size_t x, size_t y, Rgb colour, double opacity);
  void fill(double left, double top, double right, double bottom, Rgb colour);
  void frame(double left, double top, double right, double bottom, Rgb colour);

  // Text on a patch of colour, moved as needed to stay in sight and clear of earlier ones. The font has only ASCII;
  // the rest shows as '?'.
  void tag(double left, double top, std::string_view text, Rgb colour);

 private:
  struct Patch {
    double left, top, right;
  };

  Picture picture_;
  std::vector<Patch> tags_;
  double unit_;  // The width of a stroke, in pixels.
};

}  // namespace cli
