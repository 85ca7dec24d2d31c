// How much an instruction computes and moves, by its definition and not by how a kernel does it.
#pragma once

#include "graph/program.h"

namespace rp {

// Of linear layers only, as the field counts them.
uint64_t multiply_adds(const Instruction& instruction);

// Each operand once.
uint64_t bytes_moved(const Instruction& instruction);

}  // namespace rp
