// Turns, resizes, converts, normalises and quantises a frame into a tensor, a row at a time.
#pragma once

#include "frame/frame.h"
#include "frame/image.h"

namespace rp::frame {

// The numbers are those of redpoll_fit.
enum class Fit { kStretch, kCrop, kLetterbox };

// By channel. The mean goes first, so that values near it keep their precision.
struct Scaling {
  F32 mean{};
  F32 scale{1, 1, 1, 1};
  F32 offset{};

  F32 apply(F32 pixel) const { return (pixel - mean) * scale + offset; }
};

// Gives the tensor the real values (pixel - mean) / stddev.
Scaling normalizing(const Image& image, const float* mean, const float* stddev);
// What most models of this input type were trained with.
Scaling usual_scaling(const Image& image);

struct Recipe {
  Fit fit = Fit::kStretch;
  bool bgr = false;  // The order of the tensor's channels.
  float padding = 0;
  Scaling scaling;
};

// Where the upright frame lies, in shares of the image's width and height.
struct Box {
  float left, top, right, bottom;
};

// Keeps its filters and rows, so that a stream of frames allocates nothing.
class Writer {
 public:
  Status write(const Frame& frame, const Recipe& recipe, const Image& image, Box& box);

 private:
  Status plan(const Frame& frame, const Stretch& across, const Stretch& down);
  F32* resample_row(const Frame& frame, size_t row, size_t width);

  std::array<Resampler, 3> resamplers_;  // By plane.
  Buffer rows_;
};

}  // namespace rp::frame
