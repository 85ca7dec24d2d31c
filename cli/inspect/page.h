// The self-contained page of --html. Its markup, style and script are in cli/page.
#pragma once

#include <string>

#include "support/json.h"

namespace cli {

// Takes what `inspect --json` prints, and what `bench --json` does or null.
std::string make_page(const Json& model, const Json& bench);

}  // namespace cli
