#pragma once

#include <optional>

#include "formats/labels.h"
#include "redpoll/redpoll.hpp"
#include "support/notes.h"

namespace cli {

// For one of the main graph's outputs. Labels are a convenience, so damaged ones cost a note and not the command.
Labels packed_labels(const redpoll::Model& model, std::optional<size_t> output, Notes& notes);

}  // namespace cli
