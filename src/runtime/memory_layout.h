// Decides where each operand of a Program lives.
#pragma once

#include <span>
#include <vector>

#include "graph/program.h"

namespace rp {

// What a program's user allows it to do with the memory of its inputs and outputs.
struct Ports {
  std::vector<bool> expiring_inputs;  // May be overwritten.
  std::vector<bool> movable_outputs;  // May take over an expiring input's memory, and so change address.
};

struct MemoryLayout {
  enum class Space : uint8_t { kNone, kArena, kInput, kOutput };
  struct Home {
    Space space = Space::kNone;
    size_t place = 0;  // An offset into the arena, or a position among the inputs or outputs.
  };

  std::vector<Home> homes;  // By operand id, for roots that aren't constants.
  size_t arena_bytes = 0;

  // Inputs that steps overwrite. Where `output` is not negative, that output is computed in the input's memory.
  struct Overwrite {
    size_t input;
    int output;
  };
  std::vector<Overwrite> overwrites;
};

MemoryLayout lay_out_memory(const Program& program, const Ports& ports);

}  // namespace rp
