#pragma once

#include "api/options.h"
#include "runtime/placement.h"

namespace rp {

// Opens the GPU that the options ask for, if any, and replaces what they leave open with what was chosen.
Status make_placer(const Module& module, redpoll_options& options, Placer& placer);

// Whether the process is exiting, so far that what lives on a GPU can only be abandoned.
bool gpu_drivers_have_gone();

}  // namespace rp
