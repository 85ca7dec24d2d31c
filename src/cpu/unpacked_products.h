#pragma once

#include <cstdint>

namespace rp::cpu {

// Whether to give a product of floats to Tier::multiply_unpacked, when its right side would have to be packed for it
// alone.
inline bool is_faster_unpacked(int64_t rows, int64_t matrix_elements) {
  constexpr int64_t kFewRows = 4;
  constexpr int64_t kFewProducts = 2048;
  return rows <= kFewRows || matrix_elements <= kFewProducts / rows;
}

}  // namespace rp::cpu
