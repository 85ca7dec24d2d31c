#include <algorithm>
#include <cmath>

#include "api/report.h"
#include "api/tensor.h"
#include "frame/writer.h"
#include "import/tflite/metadata.h"

namespace rp {

struct FrameState {
  frame::Writer writer;
  frame::Scaling model_scaling;  // For this many channels.
  size_t channels = 0;
};

namespace {

Status read_frame(const redpoll_frame& given, frame::Frame& frame) {
  constexpr int32_t kLongestSide = 1 << 16;
  if (static_cast<unsigned>(given.format) > REDPOLL_PIXELS_I420)
    return invalid_argument("there is no pixel format {}; use a redpoll_pixel_format", static_cast<int>(given.format));
  if (std::min(given.width, given.height) < 1 || std::max(given.width, given.height) > kLongestSide)
    return invalid_argument("a frame can't be {}x{}; its sides are 1 to {}", given.width, given.height, kLongestSide);
  if (given.rotation % 90 != 0)
    return invalid_argument("a frame can't turn by {} degrees; use 0, 90, 180 or 270", given.rotation);
  frame = {.format = static_cast<frame::PixelFormat>(given.format),
           .width = static_cast<size_t>(given.width),
           .height = static_cast<size_t>(given.height),
           .quarter_turns = given.rotation / 90 & 3,
           .video_range = given.video_range != 0};
  std::array<frame::Memory, 3> memory;
  for (size_t p = 0; p < memory.size(); ++p) {
    const redpoll_plane& plane = given.planes[p];
    memory[p] = {plane.data, plane.size, plane.row_stride, plane.pixel_stride};
  }
  return frame.find_planes(memory);
}

Status asked_scaling(const redpoll_preprocessing& asked, const frame::Image& image, frame::Scaling& scaling) {
  if (asked.count != 1 && asked.count != image.channels) {
    return invalid_argument("it has {} channels, but got {} means and deviations; give one, or one a channel",
                            image.channels, asked.count);
  }
  float mean[frame::kLanes];
  float stddev[frame::kLanes];
  for (size_t c = 0; c < image.channels; ++c) {
    mean[c] = asked.mean[c % asked.count];
    stddev[c] = asked.stddev[c % asked.count];
    if (!std::isfinite(mean[c]) || !std::isnormal(stddev[c]))
      return invalid_argument(
          "(pixel - {}) / {} is no normalisation; give finite numbers, and divide by one that is not 0", mean[c],
          stddev[c]);
  }
  scaling = frame::normalizing(image, mean, stddev);
  return {};
}

Status model_scaling(const redpoll_tensor& tensor, const frame::Image& image, frame::Scaling& scaling) {
  FrameState& state = *tensor.frame_state;
  if (state.channels != image.channels) {
    float mean[frame::kLanes];
    float stddev[frame::kLanes];
    bool found = false;
    const Graph& main = tensor.module->graphs[0];
    for (size_t position = 0; position < main.inputs.size(); ++position) {
      if (&main.value(main.inputs[position]) != tensor.value) continue;
      RP_TRY(tflite::read_normalization(*tensor.module, position, {mean, image.channels}, {stddev, image.channels},
                                        found));
    }
    state.model_scaling = found ? frame::normalizing(image, mean, stddev) : frame::usual_scaling(image);
    state.channels = image.channels;
  }
  scaling = state.model_scaling;
  return {};
}

Status check_sized(const Shape& declared, const frame::Image& image) {
  const auto unsized = [&](int axis) {
    return declared.rank() == image.tensor->rank() && declared[axis] < 0 && image.tensor->shape[axis] == 1;
  };
  if (!unsized(image.row_axis) || !unsized(image.row_axis + 1)) return {};
  return invalid_argument("the model leaves its height and width open; resize it first");
}

Status write_frame(redpoll_tensor& tensor, const redpoll_frame& given, const redpoll_preprocessing& asked,
                   frame::Box& box) {
  if (!tensor.is_input) return invalid_argument("it is not an input; only inputs take frames");
  if (static_cast<unsigned>(asked.fit) > REDPOLL_FIT_LETTERBOX)
    return invalid_argument("there is no fit {}; use a redpoll_fit", static_cast<int>(asked.fit));
  if (!(asked.padding >= 0 && asked.padding <= 255))
    return invalid_argument("the padding is {}; give a pixel's value, from 0 to 255", asked.padding);
  frame::Frame frame;
  RP_TRY(read_frame(given, frame));
  frame::Image image;
  RP_TRY(frame::find_image(*tensor.slot, asked.batch_index, image));
  if (given.width > 1 || given.height > 1) RP_TRY(check_sized(tensor.value->declared_shape, image));
  if (!tensor.frame_state) tensor.frame_state = std::make_shared<FrameState>();
  frame::Recipe recipe{static_cast<frame::Fit>(asked.fit), asked.bgr != 0, asked.padding};
  RP_TRY(asked.count != 0 ? asked_scaling(asked, image, recipe.scaling) : model_scaling(tensor, image, recipe.scaling));
  RP_TRY(tensor.ensure_data());
  return tensor.frame_state->writer.write(frame, recipe, image, box);
}

}  // namespace
}  // namespace rp

redpoll_status redpoll_tensor_write_frame(redpoll_tensor* tensor, const redpoll_frame* frame,
                                          const redpoll_preprocessing* preprocessing, redpoll_box* box) {
  if (tensor == nullptr || frame == nullptr) return rp::report_null(__func__);
  rp::frame::Box placed{};
  const redpoll_preprocessing asked = preprocessing != nullptr ? *preprocessing : redpoll_preprocessing{};
  const auto write = [&] { return rp::write_frame(*tensor, *frame, asked, placed); };
  rp::Status status = tensor->watch != nullptr ? rp::watched(*tensor->watch, write) : write();
  if (!status.ok())
    return rp::report(std::move(status).within(rp::format("tensor {}", rp::Quoted{tensor->value->name})));
  if (box != nullptr) *box = {placed.left, placed.top, placed.right, placed.bottom};
  return REDPOLL_OK;
}
