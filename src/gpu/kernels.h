// Lowers instructions to launches of the shaders, the same for every API.
#pragma once

#include "gpu/tiling.h"

namespace rp::gpu {

// Why no shader runs this instruction; null if one does.
const char* find_obstacle(const Instruction& instruction);

// Where a long reduction has too few results to fill the device, reduces parts of it first.
Status split_long_reductions(Program& program, const Target& target);

// Gives the steps that need scratch memory further outputs.
void reserve_scratch(Program& program);

// Appends the launches of an instruction that has no obstacle. Only products have a use for `tiling`.
void lower(const Instruction& instruction, const Arena& arena, const Target& target, const Tiling& tiling,
           std::vector<Launch>& launches);

// What follows is for the kernels' own files.

struct Site {
  const Instruction& instruction;
  const Arena& arena;
  const Target& target;
  std::vector<Launch>& launches;
  const Tiling& tiling;

  const Operand& in(size_t position) const { return *instruction.inputs[position]; }
  const Operand& out() const { return *instruction.outputs[0]; }
  // The reference is good until the next call.
  Launch& launch(const char* shader, bool whole_vectors = false) const {
    return launches.emplace_back(shader, instruction, arena, target, whole_vectors);
  }
};

// The sizes of shaders/window.glsl.
void set_window(Launch& launch, const Shape& in, const Shape& out, const Window& window, Clamp activation);

void lower_linear(const Site& site);
void lower_fused(const Site& site);
void lower_elementwise(const Site& site);
void lower_pool(const Site& site);
void lower_resize(const Site& site);
void lower_reduce(const Site& site);
void lower_softmax(const Site& site);
void lower_scan(const Site& site);
void lower_sort(const Site& site);
void lower_fft(const Site& site);
void lower_copy(const Site& site);
void lower_moving_copy(const Site& site);
void lower_gather(const Site& site);
void lower_scatter(const Site& site);

}  // namespace rp::gpu
