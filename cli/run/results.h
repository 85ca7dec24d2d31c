// A run's outputs, and what they mean.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/labels.h"
#include "redpoll/redpoll.hpp"
#include "support/array.h"
#include "support/json.h"
#include "support/notes.h"

namespace cli {

struct Output {
  std::string name;
  Array array;
  bool quantized = false;
  std::vector<double> values;  // Dequantised. Empty unless the type is_real().
};

struct Class {
  int64_t index = 0;
  std::string label;  // Empty where none is known.
  double score = 0;

  std::string name() const { return label.empty() ? fmt::format("class {}", index) : label; }
};

struct Detection {
  Class what;
  double left = 0, top = 0, right = 0, bottom = 0;  // As shares of the picture's width and height.
};

struct Results {
  std::vector<std::string> files;
  std::vector<Output> outputs;
  std::optional<std::vector<Class>> classes;         // For a classifier, the best first.
  std::optional<std::vector<Detection>> detections;  // For a detector, the best first.
};

struct Reading {
  std::optional<Labels> labels;  // The user's, which go before the model's own.
  size_t top = 0;
  double threshold = 0;
  std::optional<redpoll_box> picture_place;  // Within the input, if that came from a picture.
  // Each output's place among those of the main graph, which the metadata describes.
  std::vector<std::optional<size_t>> main_positions;
};

Results read_results(const redpoll::Model& model, redpoll::Runner& runner, const Reading& reading, Notes& notes);

std::string to_text(const Results& results);

Json to_json(const Results& results);

}  // namespace cli
