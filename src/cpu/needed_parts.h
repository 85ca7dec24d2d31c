#pragma once

#include "graph/program.h"
#include "selection/parts.h"

namespace rp::cpu {

// All that the tuned kernel of an instruction may take from a Tier. What a selective build leaves out is null there.
Parts needed_parts(const Instruction& instruction);

}  // namespace rp::cpu
