#include <algorithm>
#include <cmath>
#include <optional>

#include "run/input.h"
#include "run/resample.h"
#include "support/failure.h"

namespace cli {
namespace {

constexpr float kHalfRange = 127.5f;
constexpr int64_t kLongestSide = 1 << 14;  // More is a damaged model, which would take minutes and gigabytes to fill.

struct Layout {
  Dims dims;
  size_t height = 0, width = 0, channels = 1;
  bool planar = false;
};

// Knows NHWC, NCHW, HWC and NHW. An open height or width takes the picture's.
std::optional<Layout> find_layout(std::span<const int64_t> declared, const Picture& picture) {
  Layout layout{Dims(declared.begin(), declared.end())};
  Dims& dims = layout.dims;
  const auto is_channels = [](int64_t size) { return size == 1 || size == 3 || size == 4; };
  const bool has_batch = dims.size() == 4 || (dims.size() == 3 && !is_channels(dims[2]));
  if ((dims.size() != 3 && dims.size() != 4) || (has_batch && std::abs(dims[0]) != 1)) return std::nullopt;
  if (has_batch) dims[0] = 1;
  size_t row_axis = has_batch ? 1 : 0;
  if (is_channels(dims.back())) {
    layout.channels = dims.back();
  } else if (dims.size() == 4) {
    if (!is_channels(dims[1])) return std::nullopt;
    layout.channels = dims[1];
    layout.planar = true;
    row_axis = 2;
  }
  if (dims[row_axis] < 0) dims[row_axis] = static_cast<int64_t>(picture.height);
  if (dims[row_axis + 1] < 0) dims[row_axis + 1] = static_cast<int64_t>(picture.width);
  const auto [shorter, longer] = std::minmax(dims[row_axis], dims[row_axis + 1]);
  if (shorter == 0 || longer > kLongestSide) return std::nullopt;
  layout.height = dims[row_axis];
  layout.width = dims[row_axis + 1];
  return layout;
}

float channel_value(const float* rgb, size_t channel, size_t channels) {
  if (channels == 1) return 0.299f * rgb[0] + 0.587f * rgb[1] + 0.114f * rgb[2];  // BT.601, as Pillow and OpenCV.
  return channel < Picture::kChannels ? rgb[channel] : 255;
}

std::vector<float> per_channel(const std::vector<float>& values, float absent, size_t channels, const char* flag) {
  if (values.size() <= 1) return std::vector<float>(channels, values.empty() ? absent : values[0]);
  if (values.size() != channels) {
    fail<UsageError>("{} has {} values but the model's pictures have {} channels; give one value, or one a channel",
                     flag, values.size(), channels);
  }
  return values;
}

std::string listed(const std::vector<float>& values) {
  std::string text = fmt::format("{}", values[0]);
  if (std::ranges::count(values, values[0]) == std::ssize(values)) return text;
  for (size_t i = 1; i < values.size(); ++i) text += fmt::format(",{}", values[i]);
  return text;
}

struct Scaling {
  Normalization normalization;
  bool gives_real_values;  // Otherwise it gives the stored ones, and quantisation is skipped.
  std::string_view reason;
};

Scaling choose_scaling(const Input& input, const Normalization& requested, size_t channels) {
  Normalization n{per_channel(requested.mean, 0, channels, "--mean"),
                  per_channel(requested.stddev, 1, channels, "--std")};
  if (requested.given()) return {n, true, "as asked"};
  int found = 0;
  if (input.position && redpoll_model_input_normalization(input.model.handle(), *input.position, channels,
                                                          n.mean.data(), n.stddev.data(), &found) != REDPOLL_OK) {
    fail("{}, or pass --mean and --std", redpoll_last_error());
  }
  if (found) return {n, true, "from the model's metadata"};

  constexpr std::string_view kAssumed = "assumed; if the model was trained otherwise, pass --mean and --std";
  // An 8-bit input is nearly always quantised so that its range is that of the pixels.
  const redpoll_type type = input.tensor.type();
  if (type == REDPOLL_INT8) n.mean.assign(channels, 128);
  if (is_integer(type) && (element_of(type).size == 1 || !Quantization(input.tensor))) return {n, false, kAssumed};
  return {{std::vector(channels, kHalfRange), std::vector(channels, kHalfRange)}, true, kAssumed};
}

}  // namespace

Array fit_picture(const Picture& picture, const Input& input, const Normalization& requested, Notes& notes) {
  const redpoll::Tensor tensor = input.tensor;
  const auto layout = find_layout(tensor.declared_dims(), picture);
  if (!layout || !is_real(tensor.type())) {
    fail("input \"{}\" expects {} but got a picture of {}x{} pixels; pass a .npy file", tensor.name(),
         describe(tensor.type(), tensor.declared_dims()), picture.width, picture.height);
  }
  const size_t area = layout->height * layout->width, channels = layout->channels;
  const auto [normalization, gives_real_values, reason] = choose_scaling(input, requested, channels);
  const Quantization quantization = gives_real_values ? Quantization(tensor) : Quantization();

  const std::vector<float> rgb = resample(picture, layout->width, layout->height);
  std::vector<double> numbers(area * channels);
  for (size_t pixel = 0; pixel < area; ++pixel) {
    for (size_t c = 0; c < channels; ++c) {
      const size_t i = layout->planar ? c * area + pixel : pixel * channels + c;
      const double value = channel_value(&rgb[pixel * Picture::kChannels], c, channels);
      numbers[i] = quantization.to_stored((value - normalization.mean[c]) / normalization.stddev[c], i);
    }
  }
  auto [array, clamped] = array_of(numbers, tensor.type(), layout->dims);

  constexpr const char* kChannelNames[] = {"", "grey", "", "RGB", "RGBA"};
  notes.add("input \"{}\": {}x{} {}, (pixel - {}) / {}{} {} ({})", tensor.name(), layout->width, layout->height,
            kChannelNames[channels], listed(normalization.mean), listed(normalization.stddev),
            quantization ? ", quantised to" : " as", redpoll_type_name(tensor.type()), reason);
  // Pure white often lands one step past the range, so only a larger share means a wrong normalisation.
  if (clamped > numbers.size() / 2) {
    notes.add("most values lie outside the range of input \"{}\", and were clamped; check --mean and --std",
              tensor.name());
  }
  return array;
}

}  // namespace cli
