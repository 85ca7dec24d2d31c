// The geometry that convolutions and pooling share.
#pragma once

#include <cstdint>

#include "base/status.h"

namespace rp {

struct TapRange {
  int64_t first = 0;
  int64_t end = 0;

  int64_t size() const { return end - first; }
  bool operator==(const TapRange&) const = default;
};

// Tap t of output i reads input `i * stride + t * dilation - before`.
struct WindowAxis {
  int64_t size = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t before = 0;  // Padding.
  int64_t after = 0;

  int64_t span() const { return (size - 1) * dilation + 1; }
  int64_t source(int64_t output, int64_t tap) const { return output * stride + tap * dilation - before; }
  int64_t output_size(int64_t input) const {
    const int64_t room = before + input + after - span();
    return room < 0 ? 0 : room / stride + 1;
  }
  // The taps of one output that fall on an input of this size.
  TapRange taps_inside(int64_t output, int64_t input) const;

  // Sets the padding that gives ceil(input / stride) outputs, with the odd cell at the end. An invalid axis is left as
  // it is, for validate() to report.
  void pad_same(int64_t input);
  Status validate() const;
};

struct Window {
  WindowAxis y;
  WindowAxis x;

  int64_t taps() const { return y.size * x.size; }
  Status validate() const;
};

}  // namespace rp
