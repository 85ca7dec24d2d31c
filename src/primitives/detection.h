#pragma once

#include "graph/builder.h"

namespace rp {

struct DetectionOptions {
  int32_t classes = 0;  // A column of scores before these is the background's.
  int32_t most_detections = 0;
  int32_t classes_per_detection = 0;
  // Suppresses within each class, not once on every anchor's best score.
  bool by_class = false;
  int32_t detections_per_class = 0;
  float least_score = 0;
  float most_overlap = 0;
  float scales[4] = {};  // What the encoded y, x, height and width are divided by.
};

// The end of a single-shot detector: decodes boxes against their anchors and keeps the best that don't overlap.
//
// Inputs, float32 or 8-bit: encoded boxes [1, n, 4 or more], scores [1, n, columns], and anchors [n, 4].
// Outputs, float32 and padded with zeros: boxes [1, rows, 4], classes [1, rows], scores [1, rows], and their count.
struct Detection : PrimitiveOf<PrimitiveKind::kHost> {
  DetectionOptions options;

  Status run(const Instruction& instruction, void* scratch) const override;
  size_t scratch_bytes(const Instruction& instruction) const override;
};

std::vector<Operand*> detect(Builder& b, const DetectionOptions& options, Operand* boxes, Operand* scores,
                             Operand* anchors);

}  // namespace rp
