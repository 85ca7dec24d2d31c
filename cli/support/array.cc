#include "support/array.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "support/failure.h"

namespace cli {
namespace {

constexpr struct {
  redpoll_type type;
  Element element;
} kElements[] = {
    {REDPOLL_BOOL, {'b', 1}},      {REDPOLL_INT8, {'i', 1}},        {REDPOLL_INT16, {'i', 2}},
    {REDPOLL_INT32, {'i', 4}},     {REDPOLL_INT64, {'i', 8}},       {REDPOLL_UINT8, {'u', 1}},
    {REDPOLL_UINT16, {'u', 2}},    {REDPOLL_UINT32, {'u', 4}},      {REDPOLL_UINT64, {'u', 8}},
    {REDPOLL_FLOAT16, {'f', 2}},   {REDPOLL_FLOAT32, {'f', 4}},     {REDPOLL_FLOAT64, {'f', 8}},
    {REDPOLL_COMPLEX64, {'c', 8}}, {REDPOLL_COMPLEX128, {'c', 16}},
};

// Calls `visit` with a zero of the C++ type.
template <class Visit>
auto with_type(redpoll_type type, Visit visit) {
  switch (type) {
    case REDPOLL_INT8: return visit(int8_t{});
    case REDPOLL_INT16: return visit(int16_t{});
    case REDPOLL_INT32: return visit(int32_t{});
    case REDPOLL_INT64: return visit(int64_t{});
    case REDPOLL_UINT8: return visit(uint8_t{});
    case REDPOLL_UINT16: return visit(uint16_t{});
    case REDPOLL_UINT32: return visit(uint32_t{});
    case REDPOLL_UINT64: return visit(uint64_t{});
    case REDPOLL_FLOAT32: return visit(float{});
    case REDPOLL_FLOAT64: return visit(double{});
    default: fail("can't convert numbers to {0}; pass a .npy file of {0}", redpoll_type_name(type));
  }
}

double half_value(uint16_t bits) {
  const int exponent = bits >> 10 & 0x1F, fraction = bits & 0x3FF;
  double value = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 0x400, exponent - 25);
  if (exponent == 0x1F) value = fraction == 0 ? HUGE_VAL : std::nan("");
  return (bits & 0x8000) ? -value : value;
}

template <class T>
T round_to(double number, size_t& clamped) {
  if constexpr (std::is_integral_v<T>) {
    using Limits = std::numeric_limits<T>;
    number = std::round(number);
    if (!(number >= static_cast<double>(Limits::min()) && number < std::ldexp(1.0, Limits::digits))) {
      ++clamped;
      return number > 0 ? Limits::max() : Limits::min();
    }
  }
  return static_cast<T>(number);
}

}  // namespace

Element element_of(redpoll_type type) {
  for (const auto& entry : kElements) {
    if (entry.type == type) return entry.element;
  }
  return {};
}

redpoll_type type_of(Element element) {
  for (const auto& entry : kElements) {
    if (entry.element.kind == element.kind && entry.element.size == element.size) return entry.type;
  }
  return REDPOLL_NO_TYPE;
}

bool is_integer(redpoll_type type) { return element_of(type).kind == 'i' || element_of(type).kind == 'u'; }
bool is_real(redpoll_type type) { return element_of(type).kind != 0 && element_of(type).kind != 'c'; }

Quantization::Quantization(redpoll::Tensor tensor) {
  const redpoll_quantization q = tensor.quantization();
  if (!is_integer(tensor.type()) || q.count == 0 || q.scales[0] == 0) return;
  scales_.assign(q.scales, q.scales + q.count);
  zero_points_.assign(q.zero_points, q.zero_points + q.count);
  const auto dims = tensor.dims();
  for (size_t axis = static_cast<size_t>(q.axis) + 1; axis < dims.size(); ++axis) run_ *= dims[axis];
  run_ = q.block_size > 0 ? q.block_size : std::max<size_t>(run_, 1);
}

double Quantization::to_real(double stored, size_t element) const {
  if (!*this) return stored;
  const size_t pair = element / run_ % scales_.size();
  return scales_[pair] * (stored - zero_points_[pair]);
}

double Quantization::to_stored(double real, size_t element) const {
  if (!*this) return real;
  const size_t pair = element / run_ % scales_.size();
  return real / scales_[pair] + zero_points_[pair];
}

std::vector<double> numbers_of(const Array& array) {
  const bool is_half = array.type == REDPOLL_FLOAT16;
  const redpoll_type stored = is_half ? REDPOLL_UINT16 : array.type == REDPOLL_BOOL ? REDPOLL_UINT8 : array.type;
  return with_type(stored, [&](auto value) {
    std::vector<double> numbers(array.bytes.size() / sizeof value);
    for (size_t i = 0; i < numbers.size(); ++i) {
      std::memcpy(&value, &array.bytes[i * sizeof value], sizeof value);
      numbers[i] = is_half ? half_value(static_cast<uint16_t>(value)) : static_cast<double>(value);
    }
    return numbers;
  });
}

Rounded array_of(std::span<const double> numbers, redpoll_type type, Dims dims) {
  Rounded result{{type, std::move(dims)}};
  with_type(type, [&](auto value) {
    result.array.bytes.resize(numbers.size() * sizeof value);
    for (size_t i = 0; i < numbers.size(); ++i) {
      value = round_to<decltype(value)>(numbers[i], result.clamped);
      std::memcpy(&result.array.bytes[i * sizeof value], &value, sizeof value);
    }
  });
  return result;
}

std::vector<double> real_values(redpoll::Tensor tensor) {
  if (!is_real(tensor.type())) return {};
  std::vector<double> values = numbers_of(read_tensor(tensor));
  if (const Quantization quantization(tensor); quantization) {
    for (size_t i = 0; i < values.size(); ++i) values[i] = quantization.to_real(values[i], i);
  }
  return values;
}

Array read_tensor(redpoll::Tensor tensor) {
  Array array{tensor.type(), Dims(tensor.dims().begin(), tensor.dims().end())};
  if (array.type == REDPOLL_STRING) {
    for (const auto [data, size] : tensor.values<redpoll_string>().value()) {
      array.strings.emplace_back(std::string_view(data, size));
    }
  } else {
    array.bytes = std::string_view(reinterpret_cast<const char*>(tensor.bytes().data()), tensor.bytes().size());
  }
  return array;
}

void write_tensor(redpoll::Tensor tensor, const Array& array) {
  tensor.resize(array.dims).value();
  std::vector<redpoll_string> strings;
  strings.reserve(array.strings.size());
  for (const std::string& text : array.strings) strings.push_back({text.data(), text.size()});
  const void* data = array.type == REDPOLL_STRING ? static_cast<const void*>(strings.data()) : array.bytes.data();
  if (redpoll_tensor_write(tensor.handle(), array.type, array.dims.data(), array.dims.size(), data) != REDPOLL_OK) {
    fail("{}", redpoll_last_error());
  }
}

std::string comma_separated(std::span<const int64_t> dims) {
  std::string text;
  for (const int64_t size : dims) text += fmt::format("{}{}", text.empty() ? "" : ", ", size);
  return text;
}

std::string describe(redpoll_type type, std::span<const int64_t> dims) {
  return fmt::format("{} [{}]", redpoll_type_name(type), comma_separated(dims));
}

}  // namespace cli
