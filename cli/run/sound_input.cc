#include <algorithm>
#include <numeric>

#include "run/input.h"
#include "support/failure.h"

namespace cli {

Array fit_sound(const Sound& sound, const std::string& path, redpoll::Tensor tensor, Notes& notes) {
  Dims dims(tensor.declared_dims().begin(), tensor.declared_dims().end());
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
         tensor.name(), describe(tensor.type(), tensor.declared_dims()), path);
  }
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
  notes.add("input \"{}\": sound at the file's own {} Hz{}", tensor.name(), sound.rate,
            mixed > 1 ? ", mixed to mono" : "");
  if (wanted != length) {
    notes.add("{} has {} samples, and is {} to {}", path, length, wanted < length ? "cut" : "padded with silence",
              wanted);
  }
  return array_of(numbers, tensor.type(), dims).array;
}

}  // namespace cli
