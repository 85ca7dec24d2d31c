// Tensors' values kept for comparison, and how far two of them differ.
#pragma once

#include <vector>

#include "redpoll/redpoll.hpp"
#include "support/array.h"

namespace cli {

struct Snapshot {
  Array array;                 // Without its bytes where there are `values`.
  std::vector<double> values;  // Real and dequantised; a complex number is two.
  double least_scale = 0;      // Keeps small values from being judged too finely. 0 where they must be exact.
};

double least_scale_of(redpoll::Tensor tensor);

Snapshot snapshot(redpoll::Tensor tensor);

// The largest error, as a share of the largest expected magnitude. It is infinite where shapes, integers or strings
// differ, or where only one side is finite.
double difference(const Snapshot& expected, const Snapshot& actual);

bool has_nan(const Snapshot& tensor);
double largest_finite(const Snapshot& tensor);  // In magnitude.

}  // namespace cli
