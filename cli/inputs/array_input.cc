#include <algorithm>
#include <cmath>
#include <optional>

#include "inputs/input.h"
#include "support/failure.h"

namespace cli {
namespace {

bool fits(const Dims& dims, std::span<const int64_t> declared) {
  return std::ranges::equal(dims, declared, [](int64_t size, int64_t wanted) { return wanted < 0 || size == wanted; });
}

std::optional<Dims> fit_dims(Dims dims, std::span<const int64_t> declared) {
  if (dims.size() + 1 == declared.size()) dims.insert(dims.begin(), 1);
  if (!fits(dims, declared)) return std::nullopt;
  return dims;
}

// Integers are not made real or quantised: they might be pixels, or stored values, or real values.
bool converts(redpoll_type from, redpoll::Tensor to) {
  const bool quantized = static_cast<bool>(Quantization(to));
  if (is_integer(from)) return is_integer(to.type()) && !quantized;
  return element_of(from).kind == 'f' && (quantized || to.type() == REDPOLL_FLOAT32 || to.type() == REDPOLL_FLOAT64);
}

}  // namespace

Array fit_array(Array array, const std::string& path, const Input& input, Notes& notes) {
  const redpoll::Tensor tensor = input.tensor;
  const Dims shape = input.shape.value_or(array.dims);
  const char* wanted_type = redpoll_type_name(tensor.type());
  const std::string mismatch = fmt::format("input \"{}\" expects {} but {} holds {}", tensor.name(),
                                           describe(tensor.type(), shape), path, describe(array.type, array.dims));
  const auto dims = fit_dims(array.dims, shape);
  if (!dims) fail("{}; save an array of that shape", mismatch);
  array.dims = *dims;
  if (array.type == tensor.type()) return array;

  const Quantization quantization(tensor);
  if (!converts(array.type, tensor)) {
    fail("{}; save it as {}{}", mismatch, wanted_type, quantization ? ", or as floats to have it quantised" : "");
  }
  constexpr double kLargestExact = 0x1p53;
  std::vector<double> numbers = numbers_of(array);
  const bool exact = std::ranges::all_of(numbers, [](double x) { return std::abs(x) < kLargestExact; });
  for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = quantization.to_stored(numbers[i], i);
  auto [result, clamped] = array_of(numbers, tensor.type(), *dims);
  if (is_integer(array.type) && (clamped > 0 || !exact)) {
    fail("{}, with values that can't be converted exactly; save it as {}", mismatch, wanted_type);
  }
  notes.add("input \"{}\": {} from {} to {}", tensor.name(), quantization ? "quantised" : "converted",
            redpoll_type_name(array.type), wanted_type);
  if (clamped > 0) notes.add("{} values of {} lie outside the quantised range, and were clamped", clamped, path);
  return result;
}

}  // namespace cli
