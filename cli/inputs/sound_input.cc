#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "inputs/input.h"
#include "support/failure.h"

namespace cli {

namespace {

// Band-limited interpolation with a Hann-windowed sinc, cut off just below half of the lower rate.
Sound resampled(const Sound& sound, uint32_t rate, const std::string& path) {
  constexpr double kZeroCrossings = 24, kPassed = 0.95, kLargestRatio = 64;
  const double step = static_cast<double>(sound.rate) / rate;
  if (step > kLargestRatio || 1 / step > kLargestRatio) {
    fail("{} has {} samples a second and the model wants {}; check both, or resample it first", path, sound.rate, rate);
  }
  const double cutoff = kPassed / std::max(step, 1.0), radius = kZeroCrossings / cutoff;
  const size_t channels = sound.channels, length = sound.samples.size() / channels;
  Sound result{rate, channels};
  result.samples.resize(static_cast<size_t>(std::ceil(static_cast<double>(length) * rate / sound.rate)) * channels);
  for (size_t frame = 0; frame < result.samples.size() / channels; ++frame) {
    const double centre = static_cast<double>(frame) * step;
    const size_t end = std::min(length, static_cast<size_t>(centre + radius) + 1);
    for (auto i = static_cast<size_t>(std::max(std::ceil(centre - radius), 0.0)); i < end; ++i) {
      const double angle = std::numbers::pi * cutoff * (static_cast<double>(i) - centre);
      const double weight =
          cutoff * (angle == 0 ? 1 : std::sin(angle) / angle) * (1 + std::cos(angle / kZeroCrossings)) / 2;
      for (size_t c = 0; c < channels; ++c)
        result.samples[frame * channels + c] += weight * sound.samples[i * channels + c];
    }
  }
  return result;
}

std::string bring_to_rate(Sound& sound, const std::string& path, const Input& input) {
  uint32_t rate = input.arguments.sample_rate;
  if (rate == 0 && input.position &&
      redpoll_model_input_sample_rate(input.model.handle(), *input.position, &rate) != REDPOLL_OK) {
    fail("{}, or pass --sample-rate", redpoll_last_error());
  }
  const uint32_t own = sound.rate;
  if (rate == 0)
    return fmt::format("at the file's own {} Hz (if the model was trained at another, pass --sample-rate)", own);
  if (rate == own) return fmt::format("at {} Hz", own);
  sound = resampled(sound, rate, path);
  return fmt::format("resampled from {} to {} Hz", own, rate);
}

}  // namespace

Array fit_sound(Sound sound, const std::string& path, const Input& input, Notes& notes) {
  const redpoll::Tensor tensor = input.tensor;
  const Dims shape = input.shape.value_or(Dims{-1});
  Dims dims = shape;
  const auto stored_channels = static_cast<int64_t>(sound.channels);
  const bool keeps_channels = stored_channels > 1 && dims.size() > 1 && dims.back() == stored_channels;
  const size_t channels = keeps_channels ? sound.channels : 1;
  // Time is the last axis that may be longer than 1. Any before it are batches.
  const auto time = std::find_if(dims.rbegin() + keeps_channels, dims.rend(), [](int64_t size) { return size != 1; });
  const Quantization quantization(tensor);
  const bool is_pcm = tensor.type() == REDPOLL_INT16 && !quantization;
  if (time == dims.rend() || std::any_of(time + 1, dims.rend(), [](int64_t size) { return size > 1; }) ||
      !(quantization || is_pcm || tensor.type() == REDPOLL_FLOAT32 || tensor.type() == REDPOLL_FLOAT64)) {
    fail("input \"{}\" expects {}, which is not a waveform; compute its features from {} and save them as .npy",
         tensor.name(), describe(tensor.type(), shape), path);
  }
  const std::string rate = bring_to_rate(sound, path, input);
  const size_t length = sound.samples.size() / sound.channels;
  const size_t wanted = *time < 0 ? length : static_cast<size_t>(*time);
  std::fill(time + 1, dims.rend(), 1);
  *time = static_cast<int64_t>(wanted);

  const size_t mixed = sound.channels / channels;
  std::vector<double> numbers(wanted * channels);
  for (size_t i = 0; i < numbers.size(); ++i) {
    const double* first = i < length * channels ? &sound.samples[i * mixed] : nullptr;
    const double level = first ? std::accumulate(first, first + mixed, 0.0) / static_cast<double>(mixed) : 0;
    numbers[i] = is_pcm ? level * 0x1p15 : quantization.to_stored(level, i);
  }
  notes.add("input \"{}\": sound {}{}", tensor.name(), rate, mixed > 1 ? ", mixed to mono" : "");
  if (wanted != length) {
    notes.add("{} has {} samples, and is {} to {}", path, length, wanted < length ? "cut" : "padded with silence",
              wanted);
  }
  return array_of(numbers, tensor.type(), dims).array;
}

}  // namespace cli
