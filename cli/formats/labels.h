#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cli {

// By class. A class that the file skips has an empty label.
using Labels = std::vector<std::string>;

// Takes UTF-8 or UTF-16 with a label a line, each with or without its index before it. `source` is for messages.
Labels decode_labels(std::string_view bytes, const std::string& source);

// Whether the first label stands for "none of the classes".
bool starts_with_background(const Labels& labels);

}  // namespace cli
