// A tensor's value held outside the library, and its conversion to and from real numbers.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "redpoll/redpoll.hpp"

namespace cli {

using Dims = std::vector<int64_t>;

struct Array {
  redpoll_type type = REDPOLL_NO_TYPE;
  Dims dims;
  std::string bytes;                 // Row-major, in this machine's byte order.
  std::vector<std::string> strings;  // In place of `bytes` for REDPOLL_STRING.
};

// NumPy's description of a type: its kind (one of "biufc") and size. Both are 0 for strings and types that it lacks.
struct Element {
  char kind = 0;
  size_t size = 0;
};
Element element_of(redpoll_type type);
redpoll_type type_of(Element element);

bool is_integer(redpoll_type type);
bool is_real(redpoll_type type);  // Bool, integer or float.

// real = scale * (stored - zero_point), which for a plain tensor changes nothing.
class Quantization {
 public:
  Quantization() = default;
  explicit Quantization(redpoll::Tensor tensor);

  explicit operator bool() const { return !scales_.empty(); }
  double to_real(double stored, size_t element) const;
  double to_stored(double real, size_t element) const;  // Neither rounded nor clamped.

 private:
  std::vector<float> scales_;
  std::vector<int32_t> zero_points_;
  size_t run_ = 1;  // Consecutive elements that share a pair.
};

// The array must be is_real().
std::vector<double> numbers_of(const Array& array);

struct Rounded {
  Array array;
  size_t clamped = 0;  // How many numbers an integer type could not hold.
};
// `type` must be an integer, float32 or float64.
Rounded array_of(std::span<const double> numbers, redpoll_type type, Dims dims);

// Dequantised. Empty unless the type is_real().
std::vector<double> real_values(redpoll::Tensor tensor);

Array read_tensor(redpoll::Tensor tensor);

// Resizes the input to the array's shape, and copies.
void write_tensor(redpoll::Tensor tensor, const Array& array);

std::string comma_separated(std::span<const int64_t> dims);

// "float32 [1, 224, 224, 3]"
std::string describe(redpoll_type type, std::span<const int64_t> dims);

}  // namespace cli
