// Input shapes from the command line.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/array.h"
#include "support/notes.h"

namespace cli {

// "1,224,224,3". Empty text is a scalar's shape.
std::optional<Dims> parse_shape(std::string_view text);

std::optional<size_t> find_input(redpoll::Runner& runner, std::string_view name);

// By input. Each of `shapes` is "SIZES" for the next input in order, or "NAME=SIZES".
std::vector<std::optional<Dims>> read_shapes(const std::vector<std::string>& shapes, redpoll::Runner& runner);

// Resizes the inputs that have one, and tells of the others' open sizes.
void apply_shapes(const std::vector<std::string>& shapes, redpoll::Runner& runner, Notes& notes);

}  // namespace cli
