#pragma once

#include <string>

#include "redpoll/redpoll.h"

namespace compat {

// The engine's latest error, with the phrase that TensorFlow Lite has for it, which scripts and search engines know.
// `stage` is "prepare" or "invoke".
std::string explain_failure(const redpoll_model* model, redpoll_status status, const char* stage);

std::string missing_builtin_phrase(const char* name, int version);

}  // namespace compat
