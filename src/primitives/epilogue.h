#pragma once

#include "graph/program.h"
#include "primitives/expression.h"

namespace rp {

// A float32 formula that a back end has fused into a Conv or a MatMul; reference kernels never meet one.
//
// The formula's input 0 is the primitive's result, rounded to `type`. Its input i is the instruction's input
// `kFirstInput + i - 1`, which has as many elements as the output, or one for each channel, or just one.
struct Epilogue {
  static constexpr size_t kFirstInput = 3;

  TensorType type;
  Expression expression;
};

// The type of what the primitive itself computes.
inline const TensorType& result_type(const Instruction& instruction) {
  return instruction.epilogue ? instruction.epilogue->type : instruction.outputs[0]->type;
}

}  // namespace rp
