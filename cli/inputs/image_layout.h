#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace cli {

// How a tensor holds one picture.
struct ImageLayout {
  size_t row_axis = 0;  // The columns' axis is the next.
  size_t channels = 1;
  bool planar = false;
};

// Knows NHWC, NCHW, HWC and NHW, with 1, 3 or 4 channels. Sizes may be open.
inline std::optional<ImageLayout> find_image_layout(std::span<const int64_t> dims) {
  const auto is_channels = [](int64_t size) { return size == 1 || size == 3 || size == 4; };
  if (dims.size() == 3 && is_channels(dims[2])) return ImageLayout{0, static_cast<size_t>(dims[2])};
  if ((dims.size() != 3 && dims.size() != 4) || (dims[0] != 1 && dims[0] != -1)) return {};
  if (dims.size() == 3) return ImageLayout{1, 1};
  if (is_channels(dims[3])) return ImageLayout{1, static_cast<size_t>(dims[3])};
  if (is_channels(dims[1])) return ImageLayout{2, static_cast<size_t>(dims[1]), true};
  return {};
}

}  // namespace cli
