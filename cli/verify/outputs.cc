#include "verify/outputs.h"

#include <algorithm>
#include <cmath>

#include "model/detector.h"

namespace cli {
namespace {

bool is_among(std::string_view type, std::initializer_list<std::string_view> types) {
  return std::ranges::count(types, type) > 0;
}

// The operator that computes a tensor's values, behind any that only reshape or cast them.
const Operator* origin_of(redpoll::Tensor output, const std::vector<Operator>& operators, bool is_tflite) {
  auto tensor = static_cast<int32_t>(redpoll_tensor_index(output.handle()));
  // A GraphDef's output is a copy of the tensor of that name.
  for (const Operator& op : operators) {
    if (!is_tflite && !op.outputs.empty() && op.name == output.name()) tensor = op.outputs[0];
  }
  for (auto op = operators.rbegin(); op != operators.rend(); ++op) {
    if (op->inputs.empty() || std::ranges::count(op->outputs, tensor) == 0) continue;
    if (!is_among(op->type, {"RESHAPE", "SQUEEZE", "EXPAND_DIMS", "CAST", "Reshape", "Squeeze", "ExpandDims", "Cast",
                             "Identity"}))
      return &*op;
    tensor = op->inputs[0];
  }
  return nullptr;
}

double share_that_differs(const Snapshot& expected, const Snapshot& actual) {
  if (expected.array.dims != actual.array.dims) return HUGE_VAL;
  const auto numbers = [](const Snapshot& s) { return s.values.empty() ? numbers_of(s.array) : s.values; };
  const std::vector<double> a = numbers(expected), b = numbers(actual);
  double count = 0;
  for (size_t i = 0; i < a.size(); ++i) count += a[i] != b[i];
  return a.empty() ? 0 : count / static_cast<double>(a.size());
}

double overlap(const ScoredBox& a, const ScoredBox& b) {
  const auto area = [](double width, double height) { return std::max(width, 0.0) * std::max(height, 0.0); };
  const double shared = area(std::min(a.right, b.right) - std::max(a.left, b.left),
                             std::min(a.bottom, b.bottom) - std::max(a.top, b.top));
  return shared / (area(a.right - a.left, a.bottom - a.top) + area(b.right - b.left, b.bottom - b.top) - shared);
}

// Rounding reorders detections, swaps the weakest, and lets an overlapping rival win. So each needs only a rival with
// its score, or to be as weak as the weakest; but half of them must be found again as they are.
double detection_difference(const std::vector<ScoredBox>& these, const std::vector<ScoredBox>& those) {
  constexpr double kRivalOverlap = 0.5;
  if (these.empty()) return 0;
  double weakest = HUGE_VAL, worst = 0;
  for (const ScoredBox& box : those) weakest = std::min(weakest, box.score);
  std::vector<double> distances;
  for (const ScoredBox& a : these) {
    double nearest = HUGE_VAL, excuse = those.empty() ? HUGE_VAL : std::max(a.score - weakest, 0.0);
    for (const ScoredBox& b : those) {
      const double gap = std::abs(a.score - b.score);
      if (overlap(a, b) >= kRivalOverlap) excuse = std::min(excuse, gap);
      if (a.index != b.index) continue;
      nearest = std::min(nearest, std::max({gap, std::abs(a.left - b.left), std::abs(a.top - b.top),
                                            std::abs(a.right - b.right), std::abs(a.bottom - b.bottom)}));
    }
    distances.push_back(nearest);
    worst = std::max(worst, std::min(nearest, excuse));
  }
  std::ranges::sort(distances);
  return std::max(worst, distances[(distances.size() - 1) / 2]);
}

}  // namespace

std::vector<Snapshot> snapshot_outputs(Session& session) {
  std::vector<Snapshot> outputs(session.runner().output_count());
  for (size_t i = 0; i < outputs.size(); ++i) outputs[i] = snapshot(session.runner().output(i).value());
  return outputs;
}

std::vector<double> output_differences(const std::vector<Snapshot>& expected, Session& session) {
  std::vector<Snapshot> actual = snapshot_outputs(session);
  const std::vector<Operator> operators = session.operators(session.graph());
  std::vector<double> differences(actual.size());
  for (size_t i = 0; i < actual.size(); ++i) {
    const redpoll::Tensor tensor = session.runner().output(i).value();
    const Operator* origin = origin_of(tensor, operators, session.file().is_tflite());
    const std::string_view type = origin != nullptr ? std::string_view(origin->type) : "";
    if (type == "DEQUANTIZE")
      actual[i].least_scale = least_scale_of(session.tensor(session.graph(), origin->inputs[0]));
    const bool is_choice = is_real(tensor.type()) && is_among(type, {"ARG_MAX", "ARG_MIN", "ArgMax", "ArgMin"});
    differences[i] = (is_choice ? share_that_differs : difference)(expected[i], actual[i]);
  }
  const auto detector = session.graph() == 0 ? find_detector(session.file().model(), session.runner()) : std::nullopt;
  if (!detector || std::ranges::any_of(actual, has_nan) || std::ranges::any_of(expected, has_nan)) return differences;
  const std::vector<ScoredBox> a = scored_boxes(expected, *detector), b = scored_boxes(actual, *detector);
  const double found = std::max(detection_difference(a, b), detection_difference(b, a));
  for (const size_t position : *detector) differences[position] = std::min(differences[position], found);
  return differences;
}

double usual_tolerance(Session& session) {
  constexpr double kFp32 = 1e-3, kFp16 = 2e-2, kQuantized = 5e-2;
  for (size_t graph = 0; graph < session.graph_count(); ++graph) {
    for (size_t i = 0; i < redpoll_model_tensor_count(session.file().model().handle(), graph); ++i) {
      if (Quantization(session.tensor(graph, i))) return kQuantized;
    }
  }
  return session.engine().precision == "fp16" ? kFp16 : kFp32;
}

}  // namespace cli
