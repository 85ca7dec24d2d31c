#include "frame/image.h"

namespace rp::frame {

Status find_image(const Tensor& tensor, size_t batch_index, Image& image) {
  constexpr int64_t kLongestSide = 1 << 15;
  const Shape& shape = tensor.shape;
  const auto is_channels = [&](int axis) { return shape[axis] == 1 || shape[axis] == 3 || shape[axis] == 4; };
  const int last = shape.rank() - 1;
  const bool has_rank = shape.rank() == 3 || shape.rank() == 4;
  const int channel_axis = !has_rank ? -1 : is_channels(last) ? last : shape.rank() == 4 && is_channels(1) ? 1 : -1;
  const int row_axis = channel_axis == last ? last - 2 : last - 1;
  if (!has_rank || (shape.rank() == 4 && channel_axis < 0) || shape.elements() == 0 || shape[row_axis] > kLongestSide ||
      shape[row_axis + 1] > kLongestSide || !is_real(tensor.type.data) || tensor.type.data == DataType::kBool) {
    return invalid_argument("{} is no picture; a frame needs numbers as NHWC, NCHW, HWC or NHW, in 1, 3 or 4 channels",
                            tensor);
  }
  const ChannelQuantization* quantization = tensor.type.channels.get();
  if (quantization != nullptr && (quantization->axis != channel_axis || quantization->block_size != 0)) {
    return unsupported("its quantisation differs from pixel to pixel; write the numbers themselves");
  }
  const auto batch = static_cast<size_t>(row_axis == 0 ? 1 : shape[0]);
  if (batch_index >= batch) return invalid_argument("{} has no picture {}; resize it first", tensor, batch_index);

  const Shape strides = shape.strides();
  image = {.tensor = &tensor,
           .width = static_cast<size_t>(shape[row_axis + 1]),
           .height = static_cast<size_t>(shape[row_axis]),
           .channels = channel_axis < 0 ? 1 : static_cast<size_t>(shape[channel_axis]),
           .row_axis = row_axis,
           .origin = static_cast<ptrdiff_t>(batch_index) * static_cast<ptrdiff_t>(strides[0]),
           .row_stride = static_cast<ptrdiff_t>(strides[row_axis]),
           .pixel_stride = static_cast<ptrdiff_t>(strides[row_axis + 1]),
           .channel_stride = channel_axis < 0 ? 0 : static_cast<ptrdiff_t>(strides[channel_axis])};
  return {};
}

}  // namespace rp::frame
