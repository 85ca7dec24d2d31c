// Consecutive layers that run band by band. A band of the last layer's lines takes one thread through all the layers,
// so what passes between them stays in that core's cache and no thread waits for another on the way. Lines that two
// bands both need are computed twice.
#pragma once

#include <vector>

#include "base/function_ref.h"
#include "cpu/fused.h"
#include "cpu/operators.h"
#include "primitives/window.h"

namespace rp::cpu {

struct Lines {
  int64_t first = 0;
  int64_t end = 0;

  int64_t size() const { return end - first; }
};

// An instruction over one image, and which of its inputs comes from the layer before.
struct Layer {
  Instruction instruction;
  size_t link = 0;

  const Operand& input() const { return *instruction.inputs[link]; }
  const Operand& output() const { return *instruction.outputs[0]; }
  WindowAxis window() const;
  // Of the input, for these lines of the output.
  Lines lines_for(Lines output) const;
};

// The instruction's inputs are all that the layers read from outside.
struct Chain : FusedOf<PrimitiveKind::kChain> {
  std::vector<Layer> layers;
  int64_t bands = 1;
};

// Replaces runs of layers by Chains where a cost model says that it pays.
void form_chains(const Target& target, Program& program, FunctionRef<bool(const Instruction&)> has_kernel);

using KernelFactory = Status (*)(const Target&, const Instruction&, KernelPtr&);
Status make_chain(const Target& target, const Instruction& instruction, KernelFactory factory, KernelPtr& kernel);

}  // namespace rp::cpu
