// The files that a model carries in a zip archive at its end.
#pragma once

#include <string_view>

#include "base/mapped_file.h"
#include "base/status.h"

namespace rp::tflite {

// Leaves `content` empty where there is no archive, or no such file in it.
Status find_packed_file(Bytes model, std::string_view name, std::string_view& content);

}  // namespace rp::tflite
