#include "frame/writer.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/elements.h"

namespace rp::frame {
namespace {

constexpr float kWhite = 255;

// Where one axis of the upright frame goes.
struct Span {
  Stretch stretch;
  size_t first = 0;  // In the image.
  float low = 0;     // As in Box.
  float high = 1;
};

// `scale` is pixels of the image for each of the frame.
Span fit_axis(Fit fit, size_t length, size_t room, double scale) {
  const auto from = static_cast<double>(length);
  const auto to = static_cast<double>(room);
  Span span{{length, 0, from, room}};
  if (fit == Fit::kCrop) {
    span.stretch.extent = std::min(to / scale, from);
    span.stretch.start = (from - span.stretch.extent) / 2;
    span.low = static_cast<float>((span.stretch.extent - from) / 2 / span.stretch.extent);
    span.high = 1 - span.low;
  } else if (fit == Fit::kLetterbox) {
    span.stretch.count = static_cast<size_t>(std::clamp(std::round(from * scale), 1.0, to));
    span.first = (room - span.stretch.count) / 2;
    span.low = static_cast<float>(static_cast<double>(span.first) / to);
    span.high = static_cast<float>(static_cast<double>(span.first + span.stretch.count) / to);
  }
  return span;
}

// An affine map of a pixel's lanes.
struct Mix {
  F32 columns[kLanes]{};
  F32 bias{};

  F32 operator()(F32 p) const {
    return (columns[0] * p[0] + columns[1] * p[1]) + (columns[2] * p[2] + columns[3] * p[3]) + bias;
  }
};

Mix to_rgba(const Frame& frame) {
  constexpr F32 kFirst{1, 0, 0, 0}, kSecond{0, 1, 0, 0}, kThird{0, 0, 1, 0}, kAlpha{0, 0, 0, 1}, kGrey{1, 1, 1, 0};
  switch (frame.format) {
    case PixelFormat::kRgb: return {{kFirst, kSecond, kThird}, kAlpha * kWhite};
    case PixelFormat::kBgr: return {{kThird, kSecond, kFirst}, kAlpha * kWhite};
    case PixelFormat::kRgba: return {{kFirst, kSecond, kThird, kAlpha}};
    case PixelFormat::kBgra: return {{kThird, kSecond, kFirst, kAlpha}};
    case PixelFormat::kGrey: return {{kGrey}, kAlpha * kWhite};
    default: break;
  }
  // BT.601. In video, brightness runs from 16 to 235 and colour from 16 to 240.
  const F32 y = kGrey * (frame.video_range ? kWhite / 219 : 1);
  const float colour = frame.video_range ? kWhite / 224 : 1;
  const F32 u = F32{0, -0.344136F, 1.772F, 0} * colour;
  const F32 v = F32{1.402F, -0.714136F, 0, 0} * colour;
  const F32 bias = kAlpha * kWhite - y * (frame.video_range ? 16.0F : 0.0F) - (u + v) * 128.0F;
  return frame.format == PixelFormat::kNv21 ? Mix{{y, v, u}, bias} : Mix{{y, u, v}, bias};
}

Mix to_channels(const Frame& frame, const Recipe& recipe, const Image& image) {
  const auto reorder = [&](F32 c) {
    if (image.channels == 1) return F32{0.299F * c[0] + 0.587F * c[1] + 0.114F * c[2]};
    return recipe.bgr ? F32{c[2], c[1], c[0], c[3]} : c;
  };
  Mix mix = to_rgba(frame);
  for (F32& column : mix.columns) column = reorder(column);
  mix.bias = reorder(mix.bias);
  return mix;
}

// Some pixels of the image, in elements. They run along any of its sides, in either direction.
struct Line {
  ptrdiff_t first;
  ptrdiff_t step;
  size_t count;
};

template <class T, size_t kChannels>
void store_as(const F32* pixels, Scaling scaling, const Image& image, Line line) {
  T* const data = image.tensor->as<T>();
  const ptrdiff_t channel_stride = image.channel_stride;
  for (size_t x = 0; x < line.count; ++x, line.first += line.step) {
    const auto put = [&](auto lanes) {
#pragma GCC unroll 4
      for (size_t c = 0; c < kChannels; ++c)
        data[line.first + static_cast<ptrdiff_t>(c) * channel_stride] = static_cast<T>(lanes[c]);
    };
    const F32 value = scaling.apply(pixels[x]);
    if constexpr (std::is_integral_v<T>) {
      put(to_int(clamp(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max())));
    } else {
      put(value);
    }
  }
}

template <class T>
void store_as(const F32* pixels, const Scaling& scaling, const Image& image, const Line& line) {
  if (image.channels == 1) return store_as<T, 1>(pixels, scaling, image, line);
  return image.channels == 3 ? store_as<T, 3>(pixels, scaling, image, line)
                             : store_as<T, 4>(pixels, scaling, image, line);
}

void store_line(const F32* pixels, const Scaling& scaling, const Image& image, Line line) {
  const DataType type = image.tensor->type.data;
  if (type == DataType::kFloat32) return store_as<float>(pixels, scaling, image, line);
  if (type == DataType::kUint8) return store_as<uint8_t>(pixels, scaling, image, line);
  if (type == DataType::kInt8) return store_as<int8_t>(pixels, scaling, image, line);
  for (size_t x = 0; x < line.count; ++x, line.first += line.step) {
    const F32 value = scaling.apply(pixels[x]);
    double wide[kLanes];
    for (size_t c = 0; c < kLanes; ++c) wide[c] = is_float(type) ? value[c] : std::nearbyint(value[c]);
    write_elements(*image.tensor, line.first, image.channel_stride, static_cast<int64_t>(image.channels), wide);
  }
}

ptrdiff_t element_at(const Image& image, size_t x, size_t y) {
  return image.origin + static_cast<ptrdiff_t>(y) * image.row_stride + static_cast<ptrdiff_t>(x) * image.pixel_stride;
}

// `pixels` has room for a row of the image.
void fill_margins(const Span& x, const Span& y, const Recipe& recipe, const Image& image, F32* pixels) {
  std::fill_n(pixels, image.width, F32{recipe.padding, recipe.padding, recipe.padding, kWhite});
  for (size_t row = 0; row < image.height; ++row) {
    const bool covered = row >= y.first && row < y.first + y.stretch.count;
    const size_t left = covered ? x.first : image.width;
    const size_t right = covered ? x.first + x.stretch.count : image.width;
    store_line(pixels, recipe.scaling, image, {element_at(image, 0, row), image.pixel_stride, left});
    store_line(pixels, recipe.scaling, image, {element_at(image, right, row), image.pixel_stride, image.width - right});
  }
}

// Where a resized row of the frame lies once it is upright.
Line turned_row(int quarter_turns, size_t row, const Span& x, const Span& y, const Image& image) {
  const size_t right = x.first + x.stretch.count - 1;
  const size_t bottom = y.first + y.stretch.count - 1;
  switch (quarter_turns) {
    case 0: return {element_at(image, x.first, y.first + row), image.pixel_stride, x.stretch.count};
    case 1: return {element_at(image, right - row, y.first), image.row_stride, y.stretch.count};
    case 2: return {element_at(image, right, bottom - row), -image.pixel_stride, x.stretch.count};
    default: return {element_at(image, x.first + row, bottom), -image.row_stride, y.stretch.count};
  }
}

}  // namespace

Scaling normalizing(const Image& image, const float* mean, const float* stddev) {
  const TensorType& type = image.tensor->type;
  const bool quantized = is_integer(type.data);
  Scaling scaling;
  for (size_t c = 0; c < image.channels; ++c) {
    const auto channel = static_cast<int64_t>(c);
    const double scale = 1.0 / stddev[c] / (quantized ? type.scale_at(channel) : 1);
    scaling.scale[c] = static_cast<float>(scale);
    scaling.mean[c] = mean[c];
    scaling.offset[c] = static_cast<float>(quantized ? type.zero_point_at(channel) : 0);
  }
  return scaling;
}

Scaling usual_scaling(const Image& image) {
  // An 8-bit input is nearly always quantised so that its range is that of the pixels.
  const TensorType& type = image.tensor->type;
  if (type.data == DataType::kInt8) return {.offset = F32{} - 128.0F};
  if (type.data == DataType::kUint8 || (is_integer(type.data) && !type.quantized())) return {};
  constexpr float kHalf[kLanes] = {kWhite / 2, kWhite / 2, kWhite / 2, kWhite / 2};
  return normalizing(image, kHalf, kHalf);
}

Status Writer::plan(const Frame& frame, const Stretch& across, const Stretch& down) {
  const auto halved = [](const Stretch& s) { return Stretch{(s.length + 1) / 2, s.start / 2, s.extent / 2, s.count}; };
  RP_TRY(resamplers_[0].plan(across, down, frame.planes[0].pixel_stride));
  for (size_t p = 1; p < frame.plane_count(); ++p)
    RP_TRY(resamplers_[p].plan(halved(across), halved(down), frame.planes[p].pixel_stride));
  return {};
}

// Each pixel has the channels of all planes, in their order.
F32* Writer::resample_row(const Frame& frame, size_t row, size_t width) {
  F32* const pixels = rows_.as<F32>();
  for (size_t p = 0; p < frame.plane_count(); ++p)
    resamplers_[p].resample_row(frame.planes[p], row, pixels + p * width);
  const F32* second = pixels + width;
  if (frame.plane_count() == 2) {
    for (size_t x = 0; x < width; ++x) pixels[x] = F32{pixels[x][0], second[x][0], second[x][1]};
  } else if (frame.plane_count() == 3) {
    for (size_t x = 0; x < width; ++x) pixels[x] = F32{pixels[x][0], second[x][0], second[width + x][0]};
  }
  return pixels;
}

Status Writer::write(const Frame& frame, const Recipe& recipe, const Image& image, Box& box) {
  const bool sideways = frame.quarter_turns % 2 != 0;
  const size_t width = sideways ? frame.height : frame.width;
  const size_t height = sideways ? frame.width : frame.height;
  const double scales[] = {static_cast<double>(image.width) / static_cast<double>(width),
                           static_cast<double>(image.height) / static_cast<double>(height)};
  const double scale = recipe.fit == Fit::kCrop ? std::max(scales[0], scales[1]) : std::min(scales[0], scales[1]);
  const Span x = fit_axis(recipe.fit, width, image.width, scale);
  const Span y = fit_axis(recipe.fit, height, image.height, scale);
  const Stretch& across = (sideways ? y : x).stretch;
  const Stretch& down = (sideways ? x : y).stretch;
  RP_TRY(plan(frame, across, down));
  RP_TRY(rows_.reserve(std::max(image.width, frame.plane_count() * across.count) * sizeof(F32)));

  if (recipe.fit == Fit::kLetterbox) fill_margins(x, y, recipe, image, rows_.as<F32>());
  const Mix mix = to_channels(frame, recipe, image);
  for (size_t row = 0; row < down.count; ++row) {
    F32* const pixels = resample_row(frame, row, across.count);
    for (size_t i = 0; i < across.count; ++i) pixels[i] = clamp(mix(pixels[i]), 0, kWhite);
    store_line(pixels, recipe.scaling, image, turned_row(frame.quarter_turns, row, x, y, image));
  }
  box = {x.low, y.low, x.high, y.high};
  return {};
}

}  // namespace rp::frame
