// NumPy's .npy files.
#pragma once

#include <string>
#include <string_view>

#include "support/array.h"

namespace cli {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

// Takes either byte order and either axis order. `path` is for messages.
Array decode_npy(std::string_view bytes, const std::string& path);

// The type must be a string or have an element_of().
std::string encode_npy(const Array& array);

}  // namespace cli
