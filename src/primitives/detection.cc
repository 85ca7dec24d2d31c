#include "primitives/detection.h"

#include <cmath>
#include <cstring>

#include "base/elements.h"
#include "base/watch.h"
#include "primitives/box.h"

namespace rp {
namespace {

struct Found {
  Box box;
  float score;
  int32_t anchor;
  int32_t label;
};

// The one pass over all scores, and so most of the time. The last vector overlaps its neighbour in place of a tail.
template <class T>
T largest(const T* values, int64_t count) {
  using Vector [[gnu::vector_size(16)]] = T;
  constexpr auto kLanes = static_cast<int64_t>(sizeof(Vector) / sizeof(T));
  if (count < kLanes) return *std::max_element(values, values + count);
  const auto load = [&](int64_t start) {
    Vector vector;
    std::memcpy(&vector, values + start, sizeof(vector));
    return vector;
  };
  Vector best = load(count - kLanes);
  for (int64_t start = 0; start + kLanes < count; start += kLanes) {
    const Vector next = load(start);
    best = next > best ? next : best;
  }
  T result = best[0];
  for (int lane = 1; lane < kLanes; ++lane) result = std::max<T>(result, best[lane]);
  return result;
}

// Boxes are ranked in a heap and decoded only when their turn comes, since few of the thousands ever get one.
class Detector {
 public:
  static size_t scratch_bytes(const DetectionOptions& options, int64_t anchors) {
    return sizeof(Found) * (2 * most_found(options, anchors) + 1) + sizeof(float) * static_cast<size_t>(anchors) +
           sizeof(Candidate) * static_cast<size_t>(std::max<int64_t>(anchors, options.classes));
  }

  Detector(const DetectionOptions& options, const Instruction& instruction, void* scratch)
      : options_(options),
        instruction_(instruction),
        scores_(*instruction.inputs[1]),
        anchors_(static_cast<int32_t>(scores_.shape[1])),
        chosen_(static_cast<Found*>(scratch)),
        merged_(chosen_ + most_found(options, anchors_)),
        best_scores_(reinterpret_cast<float*>(merged_ + most_found(options, anchors_) + 1)),
        candidates_(reinterpret_cast<Candidate*>(best_scores_ + anchors_)) {}

  void run() {
    for (const Operand* output : instruction_.outputs) std::memset(output->data, 0, output->bytes());
    for (int32_t anchor = 0; anchor < anchors_; ++anchor) best_scores_[anchor] = score(anchor, 0, options_.classes);
    *instruction_.outputs[3]->as<float>() =
        static_cast<float>(options_.by_class ? run_by_class() : run_on_best_scores());
  }

 private:
  static size_t most_found(const DetectionOptions& options, int64_t anchors) {
    return static_cast<size_t>(std::min<int64_t>(options.most_detections, anchors * options.classes));
  }

  // The best of `count` classes from `label` on.
  float score(int32_t anchor, int32_t label, int64_t count = 1) const {
    const int64_t first = (anchor + 1) * scores_.shape[2] - options_.classes + label;
    const TensorType& type = scores_.type;
    if (type.data == DataType::kFloat32) return largest(scores_.as<float>() + first, count);
    const int stored = type.data == DataType::kUint8 ? largest(scores_.as<uint8_t>() + first, count)
                                                     : largest(scores_.as<int8_t>() + first, count);
    return static_cast<float>(stored - type.zero_point) * type.scale;
  }

  Box decode(int32_t anchor) const {
    const Operand& boxes = *instruction_.inputs[0];
    double code[4];
    double prior[4];
    read_reals(boxes, anchor * boxes.shape[2], 1, 4, code);
    read_reals(*instruction_.inputs[2], int64_t{anchor} * 4, 1, 4, prior);
    const auto centre = [&](int axis) {
      return static_cast<float>(code[axis] / options_.scales[axis] * prior[axis + 2] + prior[axis]);
    };
    const auto half = [&](int axis) {
      return static_cast<float>(0.5 * std::exp(code[axis + 2] / options_.scales[axis + 2]) * prior[axis + 2]);
    };
    const float y = centre(0);
    const float x = centre(1);
    const float height = half(0);
    const float width = half(1);
    return {y - height, x - width, y + height, x + width};
  }

  // Fills `chosen_` from the candidates up to `end`, and returns how many it holds.
  int32_t choose(Candidate* end, int32_t most) {
    std::make_heap(candidates_, end);
    int32_t count = 0;
    while (count < most && end != candidates_ && pacer_.step(1 + count).ok()) {
      std::pop_heap(candidates_, end);
      const Candidate next = *--end;
      const Box box = decode(next.index);
      const auto hides = [&](const Found& other) {
        return intersection_over_union(box, other.box) > options_.most_overlap;
      };
      if (std::none_of(chosen_, chosen_ + count, hides)) chosen_[count++] = {box, next.score, next.index, 0};
    }
    return count;
  }

  void write(int64_t row, const Box& box, int32_t label, float confidence) const {
    instruction_.outputs[0]->as<Box>()[row] = box;
    instruction_.outputs[1]->as<float>()[row] = static_cast<float>(label);
    instruction_.outputs[2]->as<float>()[row] = confidence;
  }

  int32_t run_on_best_scores() {
    Candidate* end = candidates_;
    for (int32_t anchor = 0; anchor < anchors_; ++anchor) {
      if (best_scores_[anchor] >= options_.least_score) *end++ = {best_scores_[anchor], anchor};
    }
    const int32_t count = choose(end, options_.most_detections);
    for (int32_t i = 0; i < count; ++i) {
      for (int32_t label = 0; label < options_.classes; ++label)
        candidates_[label] = {score(chosen_[i].anchor, label), label};
      end = candidates_ + options_.classes;
      std::make_heap(candidates_, end);
      for (int64_t place = 0; place < options_.classes_per_detection && end != candidates_; ++place) {
        std::pop_heap(candidates_, end--);
        write(int64_t{i} * options_.classes_per_detection + place, chosen_[i].box, end->index, end->score);
      }
    }
    return count;
  }

  int32_t run_by_class() {
    const int32_t most = options_.most_detections;
    int32_t total = 0;
    for (int32_t label = 0; label < options_.classes && check_interrupt().ok(); ++label) {
      // A box that can't enter the full list could only suppress others that can't either.
      const float least = total < most ? options_.least_score : merged_[total - 1].score;
      Candidate* end = candidates_;
      for (int32_t anchor = 0; anchor < anchors_; ++anchor) {
        if (best_scores_[anchor] < least) continue;
        if (const float own = score(anchor, label); own >= least) *end++ = {own, anchor};
      }
      const int32_t count = choose(end, std::min(most, options_.detections_per_class));
      for (int32_t i = 0; i < count && pacer_.step(total).ok(); ++i) {
        chosen_[i].label = label;
        int32_t place = total;
        for (; place > 0 && merged_[place - 1].score < chosen_[i].score; --place) merged_[place] = merged_[place - 1];
        merged_[place] = chosen_[i];
        if (total < most) ++total;
      }
    }
    for (int32_t i = 0; i < total; ++i) write(i, merged_[i].box, merged_[i].label, merged_[i].score);
    return total;
  }

  const DetectionOptions& options_;
  const Instruction& instruction_;
  const Operand& scores_;
  int32_t anchors_;
  Found* chosen_;
  Found* merged_;
  float* best_scores_;
  Candidate* candidates_;
  Pacer pacer_;
};

Status check(const DetectionOptions& o, const Operand& boxes, const Operand& scores, const Operand& anchors) {
  if (std::min({o.classes, o.most_detections, o.classes_per_detection, o.by_class ? o.detections_per_class : 1}) < 1 ||
      !(o.most_overlap > 0 && o.most_overlap <= 1)) {
    return invalid_model(
        "{} classes, {} detections of {} classes each and an overlap of {} are not valid; export the model again",
        o.classes, o.most_detections, o.classes_per_detection, o.most_overlap);
  }
  for (const Operand* input : {&boxes, &scores, &anchors}) {
    if (input->type.data != DataType::kFloat32 && !(is_8_bit_integer(input->type.data) && input->type.scale != 0)) {
      return unsupported("it needs float32 or quantised 8-bit inputs, not {}", input->type.data);
    }
  }
  const int64_t count = anchors.shape[0];
  const int64_t background = scores.shape.last() - o.classes;
  if (anchors.shape != Shape{count, 4} || boxes.shape != Shape{1, count, std::max<int64_t>(boxes.shape.last(), 4)} ||
      scores.shape != Shape{1, count, scores.shape.last()} || background < 0 || background > 1 || count >= INT32_MAX) {
    return invalid_data(
        "boxes {}, scores {} and anchors {} don't fit one image and {} classes; keep the input's batch at 1 "
        "and its size as exported",
        boxes.shape, scores.shape, anchors.shape, o.classes);
  }
  return {};
}

}  // namespace

size_t Detection::scratch_bytes(const Instruction& instruction) const {
  return Detector::scratch_bytes(options, instruction.inputs[1]->shape[1]);
}

Status Detection::run(const Instruction& instruction, void* scratch) const {
  Detector(options, instruction, scratch).run();
  return check_interrupt();
}

std::vector<Operand*> detect(Builder& b, const DetectionOptions& options, Operand* boxes, Operand* scores,
                             Operand* anchors) {
  b.check(check(options, *boxes, *scores, *anchors));
  const int64_t rows = int64_t{options.most_detections} * options.classes_per_detection;
  std::vector<Operand*> outputs;
  for (const Shape& shape : {Shape{1, rows, 4}, Shape{1, rows}, Shape{1, rows}, Shape{1}})
    outputs.push_back(b.result(DataType::kFloat32, shape));
  auto step = std::make_shared<Detection>();
  step->options = options;
  b.emit(std::move(step), {boxes, scores, anchors}, outputs);
  return outputs;
}

}  // namespace rp
