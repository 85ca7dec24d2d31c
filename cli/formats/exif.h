#pragma once

#include <string_view>

namespace cli {

// The EXIF orientation of a JPEG or PNG file, 1 to 8. Without one, or with a damaged one, it is 1: upright.
int exif_orientation(std::string_view file);

}  // namespace cli
