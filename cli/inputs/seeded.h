// Inputs for when the user gives none.
#pragma once

#include <optional>

#include "inputs/input.h"

namespace cli {

struct IntegerRange {
  int64_t least, greatest;
};

// Fills an input at its present shape, the same on every machine. Without a range, floats lie in [-1, 1], quantised
// tensors and bytes use their whole range, and other integers are 0 or 1, which suits indices and masks.
void write_seeded(redpoll::Tensor tensor, uint32_t seed, std::optional<IntegerRange> range = {});

// The inputs of one run: the files if there are any, and else seeded ones.
void feed_or_seed(const Files& files, Session& session, const InputArguments& arguments, Notes& notes);

// Where the model refuses seeded values, the error says that they were made up.
void run_first(redpoll::Runner& runner, bool is_seeded);

}  // namespace cli
