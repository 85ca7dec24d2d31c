#pragma once

#include "api/options.h"
#include "runtime/placement.h"

namespace rp {

// Opens the GPU that the options ask for, if any, and replaces what they leave open with what was chosen.
Status make_placer(const Module& module, redpoll_options& options, Placer& placer);

}  // namespace rp
