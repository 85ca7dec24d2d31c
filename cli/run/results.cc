#include "run/results.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "support/failure.h"

namespace cli {
namespace {

Output read_output(redpoll::Tensor tensor) {
  const Quantization quantization(tensor);
  Output output{std::string(tensor.name()), read_tensor(tensor), static_cast<bool>(quantization)};
  if (is_real(tensor.type())) output.values = numbers_of(output.array);
  for (size_t i = 0; i < output.values.size(); ++i) output.values[i] = quantization.to_real(output.values[i], i);
  return output;
}

// Labels are a convenience, so damaged ones cost a note and not the run.
Labels packed_labels(const redpoll::Model& model, std::optional<size_t> output, Notes& notes) {
  if (!output) return {};
  redpoll_string file{};
  try {
    if (redpoll_model_output_labels(model.handle(), *output, &file) != REDPOLL_OK) fail("{}", redpoll_last_error());
    if (file.size > 0) return decode_labels({file.data, file.size}, "the label file in the model");
  } catch (const std::runtime_error& error) {
    notes.add("the model's own labels are not used: {}", error.what());
  }
  return {};
}

Class make_class(int64_t index, double score, const Labels& labels) {
  return {index, index >= 0 && index < std::ssize(labels) ? labels[index] : "", score};
}

// NaN ranks last.
bool ranks_before(const Class& a, const Class& b) {
  return std::isnan(b.score) ? !std::isnan(a.score) : a.score > b.score;
}

// The positions of boxes, classes, scores and count among the outputs. Exporters order those differently, so they are
// traced to the operator that makes them.
using DetectorOutputs = std::array<size_t, 4>;

std::optional<DetectorOutputs> find_detector(const redpoll::Model& model, redpoll::Runner& runner) {
  std::vector<int64_t> origins(runner.output_count());
  for (size_t i = 0; i < origins.size(); ++i) {
    origins[i] = static_cast<int64_t>(redpoll_tensor_index(runner.output(i).value().handle()));
  }
  for (size_t index = redpoll_model_operator_count(model.handle(), 0); index-- > 0;) {
    redpoll_operator op{};
    if (redpoll_model_operator(model.handle(), 0, index, &op) != REDPOLL_OK) break;
    const std::string_view name = op.name;
    if ((name == "QUANTIZE" || name == "DEQUANTIZE") && op.input_count == 1 && op.output_count == 1) {
      std::ranges::replace(origins, op.outputs[0], op.inputs[0]);
    }
    DetectorOutputs positions{};
    if (name != "TFLite_Detection_PostProcess" || op.output_count != positions.size()) continue;
    for (size_t i = 0; i < positions.size(); ++i)
      positions[i] = std::ranges::find(origins, op.outputs[i]) - origins.begin();
    if (std::ranges::max(positions) < origins.size()) return positions;
  }
  return std::nullopt;
}

std::vector<Detection> read_detections(const std::vector<Output>& outputs, const DetectorOutputs& positions,
                                       const Labels& labels, double threshold) {
  const auto &boxes = outputs[positions[0]].values, &classes = outputs[positions[1]].values;
  const auto &scores = outputs[positions[2]].values, &count = outputs[positions[3]].values;
  std::vector<Detection> detections;
  for (size_t i = 0; i < std::min({boxes.size() / 4, classes.size(), scores.size()}); ++i) {
    if (count.empty() || static_cast<double>(i) >= count[0] || !(scores[i] >= threshold)) continue;
    const double* box = &boxes[4 * i];
    detections.push_back({make_class(std::llround(classes[i]), scores[i], labels), box[1], box[0], box[3], box[2]});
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
  if (reading.labels) notes.add("--labels is not used: no output is a list of scores or of detections");
  if (!scores || outputs.size() > 1 || !(reading.from_picture || are_probabilities(scores->values))) return {};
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
    results.detections = read_detections(results.outputs, *detector, labels, reading.threshold);
  } else {
    results.classes = read_classes(model, results.outputs, reading, notes);
  }
  return results;
}

}  // namespace cli
