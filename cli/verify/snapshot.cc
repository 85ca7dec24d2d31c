#include "verify/snapshot.h"

#include <algorithm>
#include <cmath>

namespace cli {

// A quantised tensor is judged against a byte's whole range, since one step is as near as it can come.
double least_scale_of(redpoll::Tensor tensor) {
  constexpr double kLeastFloatScale = 1e-3;
  const redpoll_quantization q = tensor.quantization();
  if (Quantization(tensor)) return 255.0 * *std::max_element(q.scales, q.scales + q.count);
  const char kind = element_of(tensor.type()).kind;
  return kind == 'f' || kind == 'c' ? kLeastFloatScale : 0;
}

Snapshot snapshot(redpoll::Tensor tensor) {
  Snapshot result{read_tensor(tensor), {}, least_scale_of(tensor)};
  if (result.least_scale == 0) return result;
  const auto [kind, size] = element_of(tensor.type());
  result.values = kind == 'c' ? numbers_of({type_of({'f', size / 2}), {}, result.array.bytes}) : real_values(tensor);
  result.array.bytes = std::string();
  return result;
}

double difference(const Snapshot& expected, const Snapshot& actual) {
  if (expected.array.dims != actual.array.dims || expected.values.size() != actual.values.size() ||
      expected.array.bytes != actual.array.bytes || expected.array.strings != actual.array.strings) {
    return HUGE_VAL;
  }
  double largest = 0;
  for (size_t i = 0; i < expected.values.size(); ++i) {
    const double a = expected.values[i], b = actual.values[i];
    if (a == b || (std::isnan(a) && std::isnan(b))) continue;
    if (!std::isfinite(a) || !std::isfinite(b)) return HUGE_VAL;
    largest = std::max(largest, std::abs(a - b));
  }
  return largest == 0 ? 0 : largest / std::max(largest_finite(expected), actual.least_scale);
}

bool has_nan(const Snapshot& tensor) {
  return std::ranges::any_of(tensor.values, [](double value) { return std::isnan(value); });
}

double largest_finite(const Snapshot& tensor) {
  double largest = 0;
  for (const double value : tensor.values)
    largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
  return largest;
}

}  // namespace cli
