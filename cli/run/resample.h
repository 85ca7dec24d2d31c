#pragma once

#include <vector>

#include "formats/picture.h"

namespace cli {

// Stretches to RGB values from 0 to 255. The filter is bilinear, and widens when shrinking so that nothing aliases.
std::vector<float> resample(const Picture& picture, size_t width, size_t height);

}  // namespace cli
