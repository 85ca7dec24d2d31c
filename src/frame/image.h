// An input tensor seen as a picture.
#pragma once

#include "base/tensor.h"

namespace rp::frame {

struct Image {
  const Tensor* tensor = nullptr;
  size_t width = 0;
  size_t height = 0;
  size_t channels = 1;  // Grey, RGB or RGBA.
  int row_axis = 0;
  // In elements.
  ptrdiff_t origin = 0;
  ptrdiff_t row_stride = 0;
  ptrdiff_t pixel_stride = 0;
  ptrdiff_t channel_stride = 0;
};

// Knows NHWC, NCHW, HWC and NHW. Where both would fit, channels come last.
Status find_image(const Tensor& tensor, size_t batch_index, Image& image);

}  // namespace rp::frame
