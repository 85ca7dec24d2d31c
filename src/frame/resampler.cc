#include "frame/resampler.h"

#include <algorithm>
#include <cmath>

namespace rp::frame {
namespace {

// Sums `taps` rows of bytes. Shifts take each word apart, which is cheaper than widening, and leaves the sums
// transposed until the end.
void blend_rows(const uint8_t* top, size_t row_stride, const float* weights, size_t taps, size_t bytes, float* sums) {
  size_t at = 0;
  for (; at + sizeof(U32) <= bytes; at += sizeof(U32)) {
    F32 a{}, b{}, c{}, d{};
    for (size_t tap = 0; tap < taps; ++tap) {
      const auto words = load<U32>(top + tap * row_stride + at);
      const auto weighted = [&](U32 lanes) { return __builtin_convertvector(I32(lanes), F32) * weights[tap]; };
      a += weighted(words & 0xffU);
      b += weighted(words >> 8 & 0xffU);
      c += weighted(words >> 16 & 0xffU);
      d += weighted(words >> 24);
    }
    const F32 ab_low{a[0], b[0], a[1], b[1]}, ab_high{a[2], b[2], a[3], b[3]};
    const F32 cd_low{c[0], d[0], c[1], d[1]}, cd_high{c[2], d[2], c[3], d[3]};
    store(sums + at, F32{ab_low[0], ab_low[1], cd_low[0], cd_low[1]});
    store(sums + at + 4, F32{ab_low[2], ab_low[3], cd_low[2], cd_low[3]});
    store(sums + at + 8, F32{ab_high[0], ab_high[1], cd_high[0], cd_high[1]});
    store(sums + at + 12, F32{ab_high[2], ab_high[3], cd_high[2], cd_high[3]});
  }
  for (; at < bytes; ++at) {
    sums[at] = 0;
    for (size_t tap = 0; tap < taps; ++tap) sums[at] += top[tap * row_stride + at] * weights[tap];
  }
}

F32 blend_pixels(const float* first, size_t pixel_stride, const float* weights, size_t taps) {
  F32 even{}, odd{};  // Two sums, so that the additions overlap.
  size_t tap = 0;
  for (; tap + 2 <= taps; tap += 2) {
    even += load<F32>(first + tap * pixel_stride) * weights[tap];
    odd += load<F32>(first + (tap + 1) * pixel_stride) * weights[tap + 1];
  }
  if (tap < taps) even += load<F32>(first + tap * pixel_stride) * weights[tap];
  return even + odd;
}

// With one byte a pixel, the lanes are taps instead.
F32 blend_values(const float* first, const float* weights, size_t taps) {
  F32 sums{};
  size_t tap = 0;
  for (; tap + kLanes <= taps; tap += kLanes) sums += load<F32>(first + tap) * load<F32>(weights + tap);
  float sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
  for (; tap < taps; ++tap) sum += first[tap] * weights[tap];
  return F32{sum};
}

}  // namespace

void Resampler::Filter::plan(const Stretch& wanted) {
  if (wanted == stretch) return;
  stretch = wanted;
  const double step = stretch.extent / static_cast<double>(stretch.count);
  const double radius = std::max(step, 1.0);
  const bool copies = step == 1 && stretch.start == std::floor(stretch.start);
  taps = copies ? 1 : std::min(static_cast<size_t>(std::ceil(2 * radius)), stretch.length);
  firsts.resize(stretch.count);
  weights.resize(stretch.count * taps);
  for (size_t i = 0; i < stretch.count; ++i) {
    const double centre = stretch.start + (static_cast<double>(i) + 0.5) * step - 0.5;
    const double first = std::clamp(std::floor(centre - radius) + 1, 0.0, static_cast<double>(stretch.length - taps));
    const auto weight = [&](size_t tap) {
      return std::max(1 - std::abs(first + static_cast<double>(tap) - centre) / radius, 0.0);
    };
    double total = 0;
    for (size_t tap = 0; tap < taps; ++tap) total += weight(tap);
    for (size_t tap = 0; tap < taps; ++tap) weights[i * taps + tap] = static_cast<float>(weight(tap) / total);
    firsts[i] = static_cast<size_t>(first);
  }
}

Status Resampler::plan(const Stretch& across, const Stretch& down, size_t pixel_stride) {
  across_.plan(across);
  down_.plan(down);
  return blended_.reserve((across.length * pixel_stride + kLanes) * sizeof(float));
}

void Resampler::resample_row(const Plane& plane, size_t row, F32* pixels) {
  // A crop leaves columns out, and the last pixel may end before its stride does.
  const size_t left = across_.firsts.front();
  const size_t bytes = (across_.firsts.back() + across_.taps - 1 - left) * plane.pixel_stride + plane.channels;
  auto* blended = blended_.as<float>();
  blend_rows(plane.data + down_.firsts[row] * plane.row_stride + left * plane.pixel_stride, plane.row_stride,
             &down_.weights[row * down_.taps], down_.taps, bytes, blended);
  store(blended + bytes, F32{});

  const size_t taps = across_.taps;
  const bool along_taps = plane.pixel_stride == 1 && taps >= kLanes;
  for (size_t x = 0; x < across_.firsts.size(); ++x) {
    const float* first = blended + (across_.firsts[x] - left) * plane.pixel_stride;
    const float* weights = &across_.weights[x * taps];
    pixels[x] =
        along_taps ? blend_values(first, weights, taps) : blend_pixels(first, plane.pixel_stride, weights, taps);
  }
}

}  // namespace rp::frame
