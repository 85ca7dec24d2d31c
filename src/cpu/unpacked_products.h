#pragma once

#include <cstdint>

namespace rp::cpu {

// Whether to give a product of floats to Tier::multiply_unpacked, when its right side would have to be packed for it
// alone. One that lies column by column costs a sum across the lanes for each result.
inline bool is_faster_unpacked(int64_t rows, int64_t matrix_elements, bool by_columns) {
  const int64_t few_rows = by_columns ? 4 : 8;
  const int64_t few_products = by_columns ? 2048 : 32768;
  return rows <= few_rows || matrix_elements <= few_products / rows;
}

}  // namespace rp::cpu
