#pragma once

#include "base/shape.h"
#include "primitives/window.h"

namespace rp::ops {

// How a window moves over the height and width of [batch, height, width, channels].
struct Sliding {
  Window window;
  bool same = false;  // Pads so that there are ceil(input / stride) outputs, in place of the window's own padding.

  Window over(const Shape& image) const {
    Window result = window;
    if (same) {
      result.y.pad_same(image[1]);
      result.x.pad_same(image[2]);
    }
    return result;
  }
  // With the size of weights [any, height, width, any].
  Window over(const Shape& image, const Shape& weights) const {
    Sliding sized = *this;
    sized.window.y.size = weights[1];
    sized.window.x.size = weights[2];
    return sized.over(image);
  }
};

}  // namespace rp::ops
