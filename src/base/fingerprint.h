#pragma once

#include <cstdint>
#include <string_view>

namespace rp {

// FarmHash's Fingerprint64, which is the same on every platform and defines TensorFlow's string buckets.
uint64_t fingerprint64(std::string_view bytes);

}  // namespace rp
