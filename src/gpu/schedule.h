#pragma once

#include "graph/program.h"

namespace rp::gpu {

// Orders the instructions by their distance from the inputs, so that separate branches advance side by side and share
// their barriers. More tensors are then alive at once.
void interleave_branches(Program& program);

}  // namespace rp::gpu
