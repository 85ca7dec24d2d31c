#include "run/results.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/detector.h"
#include "model/metadata.h"
#include "support/failure.h"

namespace cli {
namespace {

Output read_output(redpoll::Tensor tensor) {
  return {std::string(tensor.name()), read_tensor(tensor), static_cast<bool>(Quantization(tensor)),
          real_values(tensor)};
}

Class make_class(int64_t index, double score, const Labels& labels) {
  return {index, index >= 0 && index < std::ssize(labels) ? labels[index] : "", score};
}

// NaN ranks last.
bool ranks_before(const Class& a, const Class& b) {
  return std::isnan(b.score) ? !std::isnan(a.score) : a.score > b.score;
}

std::vector<Detection> read_detections(const std::vector<Output>& outputs, const DetectorOutputs& positions,
                                       const Labels& labels, const Reading& reading) {
  const redpoll_box place = reading.picture_place.value_or(redpoll_box{0, 0, 1, 1});
  const auto across = [&](double x) { return (x - place.left) / (place.right - place.left); };
  const auto down = [&](double y) { return (y - place.top) / (place.bottom - place.top); };
  std::vector<Detection> detections;
  for (const auto& [index, score, left, top, right, bottom] : scored_boxes(outputs, positions)) {
    if (!(score >= reading.threshold)) continue;
    detections.push_back({make_class(index, score, labels), across(left), down(top), across(right), down(bottom)});
  }
  std::ranges::stable_sort(detections, ranks_before, &Detection::what);
  return detections;
}

Labels detector_labels(Labels labels, Notes& notes) {
  if (starts_with_background(labels)) {
    notes.add("the first label is for the background, which a detector doesn't count; class 0 is the next one");
    labels.erase(labels.begin());
  }
  return labels;
}

// One real number a class, for one example.
bool is_score_list(const Output& output) {
  const bool is_real_valued = output.quantized || element_of(output.array.type).kind == 'f';
  return is_real_valued && output.values.size() > 1 && std::ssize(output.values) == output.array.dims.back();
}

bool are_probabilities(const std::vector<double>& values) {
  constexpr double kSlack = 0.1;  // Quantisation rounds many small ones to zero.
  return std::ranges::min(values) >= 0 && std::abs(std::accumulate(values.begin(), values.end(), 0.0) - 1) < kSlack;
}

// Models and label files differ in whether they count a background class first.
std::optional<Labels> align(Labels labels, size_t classes, Notes& notes) {
  if (labels.size() == classes + 1 && starts_with_background(labels)) {
    notes.add("the model has no background class, so the first label is skipped");
    labels.erase(labels.begin());
  } else if (labels.size() + 1 == classes && !labels.empty() && !starts_with_background(labels)) {
    notes.add("the model has one class more than there are labels; class 0 is assumed to be the background");
    labels.insert(labels.begin(), "background");
  }
  if (labels.size() != classes) return std::nullopt;
  return labels;
}

std::vector<Class> best_classes(const Output& output, const Labels& labels, size_t top) {
  std::vector<Class> classes;
  classes.reserve(output.values.size());
  for (const double score : output.values) classes.push_back(make_class(std::ssize(classes), score, labels));
  std::ranges::stable_sort(classes, ranks_before);
  classes.resize(std::min(classes.size(), top));
  return classes;
}

std::optional<std::vector<Class>> read_classes(const redpoll::Model& model, const std::vector<Output>& outputs,
                                               const Reading& reading, Notes& notes) {
  const Output* scores = nullptr;
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (!is_score_list(outputs[i])) continue;
    scores = &outputs[i];
    const Labels labels = reading.labels ? *reading.labels : packed_labels(model, reading.main_positions[i], notes);
    if (const auto aligned = align(labels, scores->values.size(), notes)) {
      return best_classes(*scores, *aligned, reading.top);
    }
    if (!reading.labels && !labels.empty()) {
      notes.add("the model's own {} labels don't fit its {} classes; pass --labels", labels.size(),
                scores->values.size());
    }
  }
  if (reading.labels && scores) {
    fail("there are {} labels but output \"{}\" has {} classes; pass the label file that belongs to this model",
         reading.labels->size(), scores->name, scores->values.size());
  }
  if (!scores || outputs.size() > 1 || !(reading.picture_place || are_probabilities(scores->values))) return {};
  notes.add("the classes have no names; pass --labels");
  return best_classes(*scores, {}, reading.top);
}

}  // namespace

Results read_results(const redpoll::Model& model, redpoll::Runner& runner, const Reading& reading, Notes& notes) {
  Results results;
  for (size_t i = 0; i < runner.output_count(); ++i) {
    results.outputs.emplace_back(read_output(runner.output(i).value())).name = runner.output_name(i);
  }
  const bool in_main_graph = !results.outputs.empty() && reading.main_positions[0];
  if (const auto detector = in_main_graph ? find_detector(model, runner) : std::nullopt) {
    const Labels labels = reading.labels ? detector_labels(*reading.labels, notes)
                                         : packed_labels(model, reading.main_positions[(*detector)[1]], notes);
    if (labels.empty()) notes.add("the classes have no names; pass --labels");
    results.detections = read_detections(results.outputs, *detector, labels, reading);
  } else {
    results.classes = read_classes(model, results.outputs, reading, notes);
  }
  return results;
}

}  // namespace cli
