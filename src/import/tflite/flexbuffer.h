// Reads the FlexBuffers in which custom operators keep their options. FlatBuffers' own reader would bring a locale and
// its static constructor into the library. Each access is checked, and what is damaged reads as absent.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/mapped_file.h"

namespace rp::tflite {

class FlexValue {
 public:
  static FlexValue root(Bytes bytes);

  bool present() const { return type_ != 0; }
  // An element of a vector or a map.
  FlexValue operator[](size_t index) const;
  FlexValue find(std::string_view key) const;

  // Any stored number or bool converts; `fallback` is for all else. Integers saturate.
  double real(double fallback = 0) const;
  int32_t integer(int32_t fallback = 0) const;
  // Of a string or a blob, which may hold NULs.
  std::string_view text() const;

 private:
  // What the offset in this value points to: `size` elements of `width_` bytes each.
  struct Sequence {
    size_t start = 0;
    size_t size = 0;
  };

  FlexValue at(size_t position, size_t stored_width, uint8_t packed_type) const;
  uint64_t read(size_t position, size_t width) const;
  size_t follow(size_t position, size_t width) const;
  Sequence sequence(size_t element_size) const;

  Bytes bytes_;
  size_t position_ = 0;
  size_t stored_width_ = 0;  // Of the number or the offset at `position_`.
  size_t width_ = 0;         // Of what an offset points to.
  uint8_t type_ = 0;
};

}  // namespace rp::tflite
