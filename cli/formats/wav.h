#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cli {

struct Sound {
  uint32_t rate = 0;
  size_t channels = 0;
  std::vector<double> samples;  // Interleaved, with full scale at 1.
};

bool is_wav(std::string_view bytes);

// Integer samples of 8 to 32 bits, or floats.
Sound decode_wav(std::string_view bytes, const std::string& path);

}  // namespace cli
