#include "frame/frame.h"

#include <algorithm>

namespace rp::frame {
namespace {

constexpr struct {
  const char* name;
  size_t channels[3];  // By plane.
} kFormats[] = {{"RGB", {3}},  {"BGR", {3}},     {"RGBA", {4}},    {"BGRA", {4}},
                {"grey", {1}}, {"NV21", {1, 2}}, {"NV12", {1, 2}}, {"I420", {1, 1, 1}}};

}  // namespace

Status Frame::find_planes(const std::array<Memory, 3>& given) {
  const auto& [name, channels] = kFormats[static_cast<size_t>(format)];
  if (given[0].data == nullptr) return invalid_argument("the frame's first plane is a null pointer");
  Memory rest;  // What follows the plane before.
  for (size_t p = 0; p < plane_count(); ++p) {
    const Memory& memory = given[p].data != nullptr ? given[p] : rest;
    const size_t columns = p == 0 ? width : (width + 1) / 2;
    const size_t rows = p == 0 ? height : (height + 1) / 2;
    Plane& plane = planes[p];
    plane = {static_cast<const uint8_t*>(memory.data), given[p].row_stride, given[p].pixel_stride, channels[p]};
    if (plane.pixel_stride == 0) plane.pixel_stride = plane.channels;
    if (plane.pixel_stride < plane.channels || plane.pixel_stride > kLanes) {
      return invalid_argument("plane {} of a {} frame can't have a pixel stride of {}; use {} to {}, or 0", p, name,
                              plane.pixel_stride, plane.channels, kLanes);
    }
    const size_t row_bytes = (columns - 1) * plane.pixel_stride + plane.channels;
    if (plane.row_stride == 0) {
      plane.row_stride = columns * plane.pixel_stride;
      // Padded rows of brightness come with padded rows of colour.
      if (p > 0 && given[p].data == nullptr && planes[0].pixel_stride == 1)
        plane.row_stride = std::max(plane.row_stride, planes[0].row_stride * plane.pixel_stride / 2);
    }
    if (plane.row_stride < row_bytes) {
      return invalid_argument("plane {} of a {}x{} {} frame has rows of {} bytes, but a stride of {}; give it in bytes",
                              p, width, height, name, row_bytes, plane.row_stride);
    }
    if (memory.size < row_bytes || (memory.size - row_bytes) / plane.row_stride < rows - 1) {
      return invalid_argument(
          "plane {} of a {}x{} {} frame needs {} rows of {} bytes, {} apart, but has {} bytes; check the format, the "
          "size and the strides",
          p, width, height, name, rows, row_bytes, plane.row_stride, memory.size);
    }
    const size_t used = memory.size / plane.row_stride < rows ? memory.size : rows * plane.row_stride;
    rest = {plane.data + used, memory.size - used};
  }
  return {};
}

}  // namespace rp::frame
