#include "base/elements.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

#include "base/half.h"

namespace rp {
namespace {

struct Half {
  uint16_t bits;
};
struct Bfloat16 {
  uint16_t bits;
};
// Not `bool`: a model's bytes may hold any value.
struct Flag {
  uint8_t byte;
};

template <class To, class From>
To convert(From value) {
  if constexpr (std::is_same_v<From, Half>) {
    return convert<To>(half_to_float(value.bits));
  } else if constexpr (std::is_same_v<From, Bfloat16>) {
    return convert<To>(bfloat16_to_float(value.bits));
  } else if constexpr (std::is_same_v<From, Flag>) {
    return static_cast<To>(value.byte != 0);
  } else if constexpr (std::is_same_v<To, Half>) {
    return {float_to_half(static_cast<float>(value))};
  } else if constexpr (std::is_same_v<To, Bfloat16>) {
    return {float_to_bfloat16(static_cast<float>(value))};
  } else if constexpr (std::is_same_v<To, Flag>) {
    return {static_cast<uint8_t>(value != 0)};
  } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    if (value >= static_cast<From>(std::numeric_limits<To>::max())) return std::numeric_limits<To>::max();
    if (value <= static_cast<From>(std::numeric_limits<To>::min())) return std::numeric_limits<To>::min();
    return std::isnan(value) ? To{0} : static_cast<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

template <class Visitor>
void with_typed_data(const Tensor& tensor, Visitor visit) {
  switch (tensor.type.data) {
    case DataType::kFloat32: return visit(tensor.as<float>());
    case DataType::kFloat64: return visit(tensor.as<double>());
    case DataType::kFloat16: return visit(tensor.as<Half>());
    case DataType::kBfloat16: return visit(tensor.as<Bfloat16>());
    case DataType::kInt8: return visit(tensor.as<int8_t>());
    case DataType::kInt16: return visit(tensor.as<int16_t>());
    case DataType::kInt32: return visit(tensor.as<int32_t>());
    case DataType::kInt64: return visit(tensor.as<int64_t>());
    case DataType::kUint8: return visit(tensor.as<uint8_t>());
    case DataType::kUint16: return visit(tensor.as<uint16_t>());
    case DataType::kUint32: return visit(tensor.as<uint32_t>());
    case DataType::kUint64: return visit(tensor.as<uint64_t>());
    case DataType::kBool: return visit(tensor.as<Flag>());
    default: return;
  }
}

}  // namespace

template <class T>
void read_elements(const Tensor& tensor, int64_t offset, int64_t stride, int64_t count, T* values) {
  with_typed_data(tensor, [=](const auto* data) {
    for (int64_t i = 0; i < count; ++i) values[i] = convert<T>(data[offset + i * stride]);
  });
}

template <class T>
void write_elements(const Tensor& tensor, int64_t offset, int64_t stride, int64_t count, const T* values) {
  with_typed_data(tensor, [=]<class Stored>(Stored* data) {
    for (int64_t i = 0; i < count; ++i) data[offset + i * stride] = convert<Stored>(values[i]);
  });
}

template void read_elements(const Tensor&, int64_t, int64_t, int64_t, double*);
template void read_elements(const Tensor&, int64_t, int64_t, int64_t, int64_t*);
template void write_elements(const Tensor&, int64_t, int64_t, int64_t, const double*);
template void write_elements(const Tensor&, int64_t, int64_t, int64_t, const int64_t*);

void read_reals(const Tensor& tensor, int64_t offset, int64_t stride, int64_t count, double* values) {
  read_elements(tensor, offset, stride, count, values);
  if (tensor.type.scale == 0) return;
  for (int64_t i = 0; i < count; ++i) values[i] = (values[i] - tensor.type.zero_point) * tensor.type.scale;
}

void write_reals(const Tensor& tensor, int64_t offset, int64_t stride, int64_t count, const double* values) {
  if (tensor.type.scale == 0) return write_elements(tensor, offset, stride, count, values);
  for (int64_t i = 0; i < count; ++i) set_integer(tensor, offset + i * stride, quantize(tensor.type, values[i]));
}

int64_t integer_at(const Tensor& tensor, int64_t index) {
  int64_t value = 0;
  read_elements(tensor, index, 1, 1, &value);
  return value;
}

double real_at(const Tensor& tensor, int64_t index) {
  double value = 0;
  read_reals(tensor, index, 1, 1, &value);
  return value;
}

void set_integer(const Tensor& tensor, int64_t index, int64_t value) { write_elements(tensor, index, 1, 1, &value); }

void set_real(const Tensor& tensor, int64_t index, double value) { write_reals(tensor, index, 1, 1, &value); }

int64_t quantize(const TensorType& type, double real) {
  if (std::isnan(real)) return type.zero_point;
  const IntegerRange range = integer_range(type.data);
  return std::clamp(convert<int64_t>(std::nearbyint(real / type.scale) + type.zero_point), range.min, range.max);
}

}  // namespace rp
