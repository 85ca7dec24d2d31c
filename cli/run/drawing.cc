#include "run/drawing.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "inputs/image_layout.h"
#include "model/metadata.h"
#include "run/canvas.h"
#include "support/failure.h"

namespace cli {
namespace {

// An output with values for each pixel.
struct Map {
  const Output& output;
  size_t position, height, width, channels;
  bool planar;
  double least = HUGE_VAL, greatest = -HUGE_VAL;  // Of the finite values.

  double at(size_t pixel, size_t channel) const {
    return output.values[planar ? channel * height * width + pixel : pixel * channels + channel];
  }
  // Quantisation may overshoot a little.
  bool within(double low, double high) const {
    const double slack = (high - low) / 50;
    return least >= low - slack && greatest <= high + slack;
  }
  bool holds_indices() const { return channels == 1 && is_integer(output.array.type) && !output.quantized; }
};

std::optional<Map> map_of(const Output& output, size_t position) {
  const Dims& dims = output.array.dims;
  std::optional<ImageLayout> layout = find_image_layout(dims);
  if (!layout && dims.size() == 4 && dims[0] == 1) {
    // Scores for any number of classes, along the shorter of the outer axes unless the map is square.
    const bool planar = dims[1] != dims[2] && (dims[2] == dims[3] || dims[1] < dims[3]);
    layout = {planar ? 2U : 1U, static_cast<size_t>(dims[planar ? 1 : 3]), planar};
  }
  if (!layout || output.values.empty()) return {};
  Map map{output,
          position,
          static_cast<size_t>(dims[layout->row_axis]),
          static_cast<size_t>(dims[layout->row_axis + 1]),
          layout->channels,
          layout->planar};
  // [1, boxes, numbers] is a table and no picture.
  constexpr size_t kNarrowest = 8;
  const auto [shorter, longer] = std::minmax(map.height, map.width);
  if (shorter < 2 || longer > shorter * kNarrowest) return {};
  for (const double value : output.values) {
    if (!std::isfinite(value)) continue;
    map.least = std::min(map.least, value);
    map.greatest = std::max(map.greatest, value);
  }
  return map;
}

std::optional<Map> largest_map(const std::vector<Output>& outputs) {
  std::optional<Map> largest;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const std::optional<Map> map = map_of(outputs[i], i);
    if (map && (!largest || map->height * map->width > largest->height * largest->width)) largest.emplace(*map);
  }
  return largest;
}

bool looks_segmented(const Map& map) {
  if (map.channels == 1) return map.holds_indices() || map.within(0, 1);
  if (map.channels != 3) return true;
  for (size_t pixel = 0; pixel < map.height * map.width; ++pixel) {
    if (std::abs(map.at(pixel, 0) + map.at(pixel, 1) + map.at(pixel, 2) - 1) > 0.02) return false;
  }
  return true;
}

Picture as_image(const Map& map, Notes& notes) {
  if (map.channels != 1 && map.channels != 3 && map.channels != 4) {
    fail("output \"{}\" has {} channels, so it is no picture; try --draw-as segments", map.output.name, map.channels);
  }
  double black = map.least, white = map.greatest;
  // One channel of floats is usually a depth, which has no set range.
  if (map.channels > 1 || is_integer(map.output.array.type)) {
    // Networks that make pictures overshoot their range somewhat.
    if (map.within(-0.25, 1.25)) {
      black = 0, white = 1;
    } else if (map.within(-1.25, 1.25)) {
      black = -1, white = 1;
    } else if (map.within(-64, 320) && map.greatest > 16) {
      black = 0, white = 255;
    }
  }
  notes.add("output \"{}\" is drawn as a picture, with {:g} as black and {:g} as white", map.output.name, black, white);
  Picture picture{map.width, map.height};
  for (size_t pixel = 0; pixel < map.height * map.width; ++pixel) {
    for (size_t c = 0; c < Picture::kChannels; ++c) {
      const double share = (map.at(pixel, c % map.channels) - black) / (white - black);
      picture.pixels.push_back(share > 0 ? static_cast<uint8_t>(std::lround(255 * std::min(share, 1.0))) : 0);
    }
  }
  return picture;
}

// Between the four nearest pixels, so that borders are smooth at the picture's own size.
int64_t class_at(const Map& map, double x, double y) {
  x = std::clamp(x - 0.5, 0.0, static_cast<double>(map.width - 1));
  y = std::clamp(y - 0.5, 0.0, static_cast<double>(map.height - 1));
  if (map.holds_indices()) return std::llround(map.at(std::lround(y) * map.width + std::lround(x), 0));
  const size_t column = std::min(static_cast<size_t>(x), map.width - 2);
  const size_t row = std::min(static_cast<size_t>(y), map.height - 2);
  const auto score = [&](size_t c) {
    const auto along = [&](size_t r) {
      const size_t pixel = r * map.width + column;
      return std::lerp(map.at(pixel, c), map.at(pixel + 1, c), x - static_cast<double>(column));
    };
    return std::lerp(along(row), along(row + 1), y - static_cast<double>(row));
  };
  if (map.channels == 1) return score(0) > (map.within(0, 1) ? 0.5 : 0);
  size_t best = 0;
  double best_score = score(0);
  for (size_t c = 1; c < map.channels; ++c) {
    if (const double value = score(c); value > best_score) best = c, best_score = value;
  }
  return static_cast<int64_t>(best);
}

Picture overlaid(const Map& map, const PlacedPicture& input, const Labels& labels) {
  constexpr double kOpacity = 0.55, kLeastShareNamed = 0.002;
  Canvas canvas(input.picture);
  const auto width = static_cast<double>(canvas.picture().width), height = static_cast<double>(canvas.picture().height);
  std::map<int64_t, double> shares;
  for (size_t y = 0; y < canvas.picture().height; ++y) {
    const double down = std::lerp(input.place.top, input.place.bottom, (static_cast<double>(y) + 0.5) / height);
    for (size_t x = 0; x < canvas.picture().width; ++x) {
      const double across = std::lerp(input.place.left, input.place.right, (static_cast<double>(x) + 0.5) / width);
      if (across < 0 || across > 1 || down < 0 || down > 1) continue;  // Cropped away.
      const int64_t index =
          class_at(map, across * static_cast<double>(map.width), down * static_cast<double>(map.height));
      if (index == 0) continue;
      canvas.blend(x, y, class_colour(index), kOpacity);
      shares[index] += 1 / (width * height);
    }
  }
  const bool is_mask = map.channels == 1 && !map.holds_indices();
  for (const auto& [index, share] : shares) {
    if (share < kLeastShareNamed) continue;
    Class what{index, index > 0 && index < std::ssize(labels) ? labels[static_cast<size_t>(index)] : ""};
    if (is_mask && labels.size() < 2) what.label = labels.empty() ? "mask" : labels[0];
    canvas.tag(0, 0, fmt::format("{} {:.0f}%", what.name(), 100 * share), class_colour(index));
  }
  return canvas.picture();
}

std::string caption(const Class& what) { return fmt::format("{} {:.2f}", what.name(), what.score); }

Picture with_boxes(const std::vector<Detection>& detections, const Picture& picture) {
  Canvas canvas(picture);
  const auto width = static_cast<double>(canvas.picture().width), height = static_cast<double>(canvas.picture().height);
  for (const auto& [what, left, top, right, bottom] : detections) {
    canvas.frame(left * width, top * height, right * width, bottom * height, class_colour(what.index));
  }
  for (const auto& [what, left, top, right, bottom] : detections) {
    canvas.tag(left * width, top * height - canvas.tag_height(), caption(what), class_colour(what.index));
  }
  return canvas.picture();
}

Picture with_classes(const std::vector<Class>& classes, const Picture& picture) {
  Canvas canvas(picture);
  constexpr Rgb kPale{235, 235, 235};
  for (const Class& what : classes) canvas.tag(0, 0, caption(what), &what == classes.data() ? class_colour(0) : kPale);
  return canvas.picture();
}

}  // namespace

Picture draw(const Results& results, const std::optional<PlacedPicture>& input, Drawing asked,
             const redpoll::Model& model, const Reading& reading, Notes& notes) {
  const auto backdrop = [&]() -> const PlacedPicture& {
    if (!input) fail("--draw has no picture to draw these results on; give a JPEG or PNG file as an input");
    return *input;
  };
  if (asked == Drawing::kBest && results.detections) return with_boxes(*results.detections, backdrop().picture);
  const std::optional<Map> map = largest_map(results.outputs);
  if (!map && asked == Drawing::kBest && results.classes) return with_classes(*results.classes, backdrop().picture);
  if (!map) fail("no output is a picture, a segmentation, or a list of detections or classes; leave out --draw");
  if (asked == Drawing::kImage) return as_image(*map, notes);
  if (asked == Drawing::kBest && (!looks_segmented(*map) || (!input && map->channels == 1)))
    return as_image(*map, notes);
  const PlacedPicture& picture = backdrop();
  notes.add("output \"{}\" is drawn as a segmentation, with class 0 left clear", map->output.name);
  return overlaid(
      *map, picture,
      reading.labels ? *reading.labels : packed_labels(model, reading.main_positions[map->position], notes));
}

}  // namespace cli
