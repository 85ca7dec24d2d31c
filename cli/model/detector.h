// Models whose outputs come from TFLite_Detection_PostProcess.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "redpoll/redpoll.hpp"

namespace cli {

// The positions of boxes, classes, scores and count among the outputs.
using DetectorOutputs = std::array<size_t, 4>;

// Exporters order the outputs differently, so they are traced to the operator. The runner is of the main graph.
std::optional<DetectorOutputs> find_detector(const redpoll::Model& model, redpoll::Runner& runner);

struct ScoredBox {
  int64_t index = 0;
  double score = 0;
  double left = 0, top = 0, right = 0, bottom = 0;
};

// Each output has its real `values`.
template <class Output>
std::vector<ScoredBox> scored_boxes(const std::vector<Output>& outputs, const DetectorOutputs& positions) {
  const auto &boxes = outputs[positions[0]].values, &classes = outputs[positions[1]].values;
  const auto &scores = outputs[positions[2]].values, &count = outputs[positions[3]].values;
  std::vector<ScoredBox> found;
  for (size_t i = 0; i < std::min({boxes.size() / 4, classes.size(), scores.size()}); ++i) {
    if (count.empty() || static_cast<double>(i) >= count[0]) break;
    const double* box = &boxes[4 * i];
    found.push_back({std::llround(classes[i]), scores[i], box[1], box[0], box[3], box[2]});
  }
  return found;
}

}  // namespace cli
