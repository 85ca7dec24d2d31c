#pragma once

#include "graph/builder.h"

namespace rp {

// Greedy non-maximum suppression.
//
// Inputs, all float32: boxes [n, 4] as two opposite corners, scores [n], the overlap at which a box is dropped, the
// score that a box must exceed, and optionally a sigma with which smaller overlaps lower a score. Outputs: the chosen
// indices and their scores, both padded with zeros, and their count.
struct Suppression : PrimitiveOf<PrimitiveKind::kHost> {
  Status run(const Instruction& instruction, void* scratch) const override;
  size_t scratch_bytes(const Instruction& instruction) const override;
};

// Chooses at most `most` boxes.
std::vector<Operand*> suppress(Builder& b, std::vector<Operand*> inputs, int64_t most);

}  // namespace rp
