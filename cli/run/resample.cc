#include "run/resample.h"

#include <algorithm>
#include <cmath>

namespace cli {
namespace {

struct Taps {
  size_t first = 0;
  std::vector<float> weights;
};

Taps taps_for(size_t position, size_t from, size_t to) {
  const double step = static_cast<double>(from) / static_cast<double>(to), radius = std::max(step, 1.0);
  const double centre = (static_cast<double>(position) + 0.5) * step - 0.5;
  Taps taps{static_cast<size_t>(std::max(std::ceil(centre - radius), 0.0))};
  float sum = 0;
  for (size_t i = taps.first; i < from && static_cast<double>(i) < centre + radius; ++i) {
    sum += taps.weights.emplace_back(1 - std::abs(static_cast<double>(i) - centre) / radius);
  }
  for (float& weight : taps.weights) weight /= sum;
  return taps;
}

// Resamples the middle axis of [outer, from, inner].
template <class T>
std::vector<float> resample_axis(const std::vector<T>& source, size_t outer, size_t from, size_t to, size_t inner) {
  std::vector<float> result(outer * to * inner);
  for (size_t position = 0; position < to; ++position) {
    const auto [first, weights] = taps_for(position, from, to);
    for (size_t o = 0; o < outer; ++o) {
      float* sums = &result[(o * to + position) * inner];
      const T* values = &source[(o * from + first) * inner];
      for (const float weight : weights) {
        for (size_t i = 0; i < inner; ++i) sums[i] += weight * *values++;
      }
    }
  }
  return result;
}

}  // namespace

std::vector<float> resample(const Picture& picture, size_t width, size_t height) {
  const auto rows = resample_axis(picture.pixels, 1, picture.height, height, picture.width * Picture::kChannels);
  return resample_axis(rows, height, picture.width, width, Picture::kChannels);
}

}  // namespace cli
