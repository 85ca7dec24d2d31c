// A picture in memory, as a camera or a decoder gives it.
#pragma once

#include <array>

#include "frame/resampler.h"

namespace rp::frame {

// The numbers are those of redpoll_pixel_format.
enum class PixelFormat { kRgb, kBgr, kRgba, kBgra, kGrey, kNv21, kNv12, kI420 };

// As redpoll_plane.
struct Memory {
  const void* data = nullptr;
  size_t size = 0;
  size_t row_stride = 0;
  size_t pixel_stride = 0;
};

struct Frame {
  PixelFormat format = PixelFormat::kRgb;
  size_t width = 0;
  size_t height = 0;
  int quarter_turns = 0;  // Clockwise, to make it upright.
  bool video_range = false;
  std::array<Plane, 3> planes;  // Those after the first have half the width and the height, rounded up.

  size_t plane_count() const { return format == PixelFormat::kI420 ? 3 : format >= PixelFormat::kNv21 ? 2 : 1; }
  // Sets `planes` from the caller's memory, and checks that it holds every pixel.
  Status find_planes(const std::array<Memory, 3>& given);
};

}  // namespace rp::frame
