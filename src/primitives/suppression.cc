#include "primitives/suppression.h"

#include <cmath>

#include "base/watch.h"
#include "primitives/box.h"

namespace rp {
namespace {

enum Input { kBoxes, kScores, kOverlap, kLeastScore, kSigma };

struct Waiting : Candidate {
  int32_t compared;  // With this many of the chosen boxes.
};

Box upright(const Box& box) {
  return {std::min(box.top, box.bottom), std::min(box.left, box.right), std::max(box.top, box.bottom),
          std::max(box.left, box.right)};
}

}  // namespace

size_t Suppression::scratch_bytes(const Instruction& instruction) const {
  return sizeof(Waiting) * static_cast<size_t>(instruction.inputs[kScores]->elements());
}

Status Suppression::run(const Instruction& instruction, void* scratch) const {
  const auto number = [&](Input input) {
    return instruction.inputs[input] != nullptr ? *instruction.inputs[input]->as<float>() : 0;
  };
  const float most_overlap = number(kOverlap);
  const float least_score = number(kLeastScore);
  const float sigma = number(kSigma);
  if (sigma < 0) return invalid_data("its sigma is {}, but can't be negative; check the inputs", sigma);
  const auto* boxes = instruction.inputs[kBoxes]->as<Box>();
  const auto* scores = instruction.inputs[kScores]->as<float>();
  auto* chosen = instruction.outputs[0]->as<int32_t>();
  auto* chosen_scores = instruction.outputs[1]->as<float>();
  const int64_t most = instruction.outputs[0]->elements();
  std::fill_n(chosen, most, 0);
  std::fill_n(chosen_scores, most, 0.0F);

  auto* heap = static_cast<Waiting*>(scratch);
  Waiting* end = heap;
  for (int32_t i = 0; i < instruction.inputs[kScores]->elements(); ++i) {
    if (scores[i] > least_score) *end++ = {{scores[i], i}, 0};
  }
  std::make_heap(heap, end);
  int32_t count = 0;
  Pacer pacer;
  while (count < most && end != heap) {
    RP_TRY(pacer.step(1 + count));
    std::pop_heap(heap, end);
    Waiting next = *--end;
    const float before = next.score;
    const Box box = upright(boxes[next.index]);
    bool alive = true;
    for (int32_t other = count - 1; alive && other >= next.compared; --other) {
      const float overlap = intersection_over_union(box, upright(boxes[chosen[other]]));
      if (sigma > 0) next.score *= std::exp(-0.5F / sigma * overlap * overlap);
      alive = !(overlap >= most_overlap) && next.score > least_score;
    }
    if (alive && next.score == before) {
      chosen[count] = next.index;
      chosen_scores[count++] = next.score;
    } else if (alive) {  // Another box may now score higher.
      next.compared = count;
      *end++ = next;
      std::push_heap(heap, end);
    }
  }
  *instruction.outputs[2]->as<int32_t>() = count;
  return {};
}

std::vector<Operand*> suppress(Builder& b, std::vector<Operand*> inputs, int64_t most) {
  inputs.resize(kSigma + 1);
  const int64_t count = inputs[kScores]->elements();
  if (inputs[kBoxes]->shape != Shape{count, 4} || count > INT32_MAX) {
    b.check(
        invalid_data("boxes of shape {} don't fit scores of shape {}", inputs[kBoxes]->shape, inputs[kScores]->shape));
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (inputs[i] != nullptr &&
        (inputs[i]->type.data != DataType::kFloat32 || (i >= kOverlap && inputs[i]->elements() != 1))) {
      b.check(invalid_data("it needs float32 boxes and scores and single float32 thresholds, not {}", *inputs[i]));
    }
  }
  const std::vector<Operand*> outputs{b.result(DataType::kInt32, {most}), b.result(DataType::kFloat32, {most}),
                                      b.result(DataType::kInt32, {})};
  b.emit(std::make_shared<const Suppression>(), std::move(inputs), outputs);
  return outputs;
}

}  // namespace rp
