#pragma once

// Uses a model as an application would. Any call may fail; a sanitizer judges the rest.
#include <cstdint>

#include "redpoll/redpoll.hpp"

namespace fuzz {

void read_metadata(const redpoll::Model& model);

// Plans and runs the main graph and the signatures. `seed` decides the back end, the inputs and a resize. Returns
// whether any run succeeded.
bool run_model(const redpoll::Model& model, redpoll::Options options, uint64_t seed);

}  // namespace fuzz
