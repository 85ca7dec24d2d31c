#pragma once

#include "benchmark_model/settings.h"

namespace cli {

// Gives the inputs the shapes of --input_layer_shape, and values from files, from ranges or at random.
void feed_layers(const Settings& settings, redpoll::Runner& runner);

}  // namespace cli
