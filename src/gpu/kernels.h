// Lowers instructions to launches of the shaders, the same for every API.
#pragma once

#include "gpu/launch.h"
#include "primitives/clamp.h"
#include "primitives/window.h"

namespace rp::gpu {

// Why no shader runs this instruction; null if one does.
const char* find_obstacle(const Instruction& instruction);

// Appends the launches of an instruction that has no obstacle, and returns in how many ways that can be done. `choice`
// picks one, and 0 is thought to be the fastest.
size_t lower(const Instruction& instruction, const Arena& arena, const Target& target, size_t choice,
             std::vector<Launch>& launches);

// What follows is for the kernels' own files.

struct Site {
  const Instruction& instruction;
  const Arena& arena;
  const Target& target;
  std::vector<Launch>& launches;
  size_t choice;
  size_t& choices;

  // From the best to the worst, as far as is known.
  template <class T>
  const T& choose(const std::vector<T>& ways) const {
    choices = ways.size();
    return ways[choice];
  }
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
