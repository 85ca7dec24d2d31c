#pragma once

#include "cpu/fused.h"
#include "cpu/operators.h"

namespace rp::cpu {

// Layer norm along rows of floats, or without `centers` RMS norm.
//
// Inputs: the rows, and what each column is then multiplied by and has added to it; either may be null.
struct Normalization : FusedOf<PrimitiveKind::kNormalization> {
  int64_t length = 1;
  bool centers = true;
  float epsilon = 0;

  bool may_overwrite(const Instruction& /*instruction*/, size_t input) const override { return input == 0; }
};

// Before the formulas are fused.
void recognize_normalization(Program& program);

KernelPtr make_normalization(const Target& target, const Instruction& instruction);

}  // namespace rp::cpu
