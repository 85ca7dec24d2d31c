#include <algorithm>
#include <cmath>

#include "inputs/image_layout.h"
#include "inputs/input.h"
#include "support/failure.h"

namespace cli {
namespace {

constexpr float kHalfRange = 127.5f;
constexpr int64_t kLongestSide = 1 << 14;  // More is a damaged model, which would take minutes and gigabytes to fill.

// An open height or width takes the picture's.
ImageLayout resize_for(const Picture& picture, const Input& input) {
  const redpoll::Tensor tensor = input.tensor;
  const Dims shape = input.shape.value_or(Dims{1, -1, -1, Picture::kChannels});
  Dims dims = shape;
  if (const auto layout = find_image_layout(dims); layout && is_real(tensor.type())) {
    int64_t &height = dims[layout->row_axis], &width = dims[layout->row_axis + 1];
    if (layout->row_axis > 0) dims[0] = 1;
    if (height < 0) height = static_cast<int64_t>(picture.height);
    if (width < 0) width = static_cast<int64_t>(picture.width);
    if (std::min(height, width) > 0 && std::max(height, width) <= kLongestSide) {
      tensor.resize(dims).value();
      return *layout;
    }
  }
  fail("input \"{}\" expects {} but got a picture of {}x{} pixels; pass a .npy file", tensor.name(),
       describe(tensor.type(), shape), picture.width, picture.height);
}

void fill_channels(std::span<float> channels, const std::vector<float>& values, float absent, const char* flag) {
  if (values.size() > 1 && values.size() != channels.size()) {
    fail<UsageError>("{} has {} values but the model's pictures have {} channels; give one value, or one a channel",
                     flag, values.size(), channels.size());
  }
  for (size_t c = 0; c < channels.size(); ++c) channels[c] = values.empty() ? absent : values[c % values.size()];
}

std::string listed(std::span<const float> values) {
  std::string text = fmt::format("{}", values[0]);
  if (std::ranges::count(values, values[0]) == std::ssize(values)) return text;
  for (size_t i = 1; i < values.size(); ++i) text += fmt::format(",{}", values[i]);
  return text;
}

// Fills in the normalisation and returns where it came from. Where `count` stays 0, it is what the library assumes for
// the type, and gives stored values rather than real ones.
const char* choose_normalization(const Input& input, size_t channels, redpoll_preprocessing& steps) {
  steps.count = channels;
  fill_channels({steps.mean, channels}, input.arguments.mean, 0, "--mean");
  fill_channels({steps.stddev, channels}, input.arguments.stddev, 1, "--std");
  if (input.arguments.normalizes()) return "as asked";
  int found = 0;
  if (input.position && redpoll_model_input_normalization(input.model.handle(), *input.position, channels, steps.mean,
                                                          steps.stddev, &found) != REDPOLL_OK) {
    fail("{}, or pass --mean and --std", redpoll_last_error());
  }
  if (found) return "from the model's metadata";

  const redpoll_type type = input.tensor.type();
  if (is_integer(type) && (element_of(type).size == 1 || !Quantization(input.tensor))) {
    steps.count = 0;
    if (type == REDPOLL_INT8) std::ranges::fill(steps.mean, 128);
  } else {
    std::ranges::fill(steps.mean, kHalfRange);
    std::ranges::fill(steps.stddev, kHalfRange);
  }
  return "assumed; if the model was trained otherwise, pass --mean and --std";
}

// Pure white often lands one step past the range, so only a larger share means a wrong normalisation.
bool clamps_most_values(const redpoll_preprocessing& steps, redpoll::Tensor tensor) {
  if (!is_integer(tensor.type())) return false;
  const Quantization quantization(tensor);
  std::vector<double> stored;
  for (size_t c = 0; c < steps.count; ++c) {
    for (int pixel = 0; pixel < 256; ++pixel) {
      stored.push_back(quantization.to_stored((static_cast<double>(pixel) - steps.mean[c]) / steps.stddev[c], c));
    }
  }
  return array_of(stored, tensor.type(), {}).clamped > stored.size() * 3 / 5;
}

}  // namespace

redpoll_box write_picture(const Picture& picture, const Input& input, Notes& notes) {
  const redpoll::Tensor tensor = input.tensor;
  const ImageLayout layout = resize_for(picture, input);
  redpoll_preprocessing steps{.fit = input.arguments.fit, .bgr = input.arguments.bgr};
  const char* reason = choose_normalization(input, layout.channels, steps);
  const redpoll_frame frame{.format = REDPOLL_PIXELS_RGB,
                            .width = static_cast<int32_t>(picture.width),
                            .height = static_cast<int32_t>(picture.height),
                            .planes = {{picture.pixels.data(), picture.pixels.size()}}};
  const redpoll_box place = tensor.write_frame(frame, steps).value();

  const char* colours = layout.channels == 1 ? "grey" : steps.bgr ? "BGR" : "RGB";
  notes.add("input \"{}\": {}x{} {}{}, (pixel - {}) / {}{} {} ({})", tensor.name(), tensor.dims()[layout.row_axis + 1],
            tensor.dims()[layout.row_axis], colours, layout.channels == 4 ? "A" : "",
            listed({steps.mean, layout.channels}), listed({steps.stddev, layout.channels}),
            steps.count > 0 && Quantization(tensor) ? ", quantised to" : " as", redpoll_type_name(tensor.type()),
            reason);
  if (clamps_most_values(steps, tensor)) {
    notes.add("most pixel values lie outside the range of input \"{}\", and are clamped; check --mean and --std",
              tensor.name());
  }
  return place;
}

}  // namespace cli
