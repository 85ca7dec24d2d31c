// Resizes one plane of bytes, a row at a time. The filter is bilinear, and widens when shrinking so that nothing
// aliases, as Pillow's does.
#pragma once

#include <vector>

#include "base/buffer.h"
#include "frame/lanes.h"

namespace rp::frame {

// Which part of a line of `length` pixels becomes `count` pixels.
struct Stretch {
  size_t length = 0;
  double start = 0;  // In pixels, where the first one covers 0 to 1.
  double extent = 0;
  size_t count = 0;

  bool operator==(const Stretch&) const = default;
};

struct Plane {
  const uint8_t* data = nullptr;
  size_t row_stride = 0;
  size_t pixel_stride = 1;
  size_t channels = 1;  // Consecutive bytes of each pixel, at most kLanes.
};

class Resampler {
 public:
  // Does nothing where all is as it was last time.
  Status plan(const Stretch& across, const Stretch& down, size_t pixel_stride);

  // A pixel's channels go to the first lanes of its vector. The other lanes are finite, and mean nothing.
  void resample_row(const Plane& plane, size_t row, F32* pixels);

 private:
  // Each result is a weighted sum of `taps` consecutive pixels.
  struct Filter {
    Stretch stretch;
    size_t taps = 0;
    std::vector<size_t> firsts;
    std::vector<float> weights;

    void plan(const Stretch& wanted);
  };

  Filter across_;
  Filter down_;
  Buffer blended_;  // A row of floats: resized downwards, and not yet across.
};

}  // namespace rp::frame
