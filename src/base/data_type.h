#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace rp {

// The numbers are those of redpoll_type.
enum class DataType : uint8_t {
  kUnknown = 0,
  kFloat32 = 1,
  kInt32 = 2,
  kUint8 = 3,
  kInt64 = 4,
  kString = 5,  // Elements are Text, so that every kernel that moves numbers moves strings too.
  kBool = 6,
  kInt16 = 7,
  kComplex64 = 8,
  kInt8 = 9,
  kFloat16 = 10,
  kFloat64 = 11,
  kComplex128 = 12,
  kUint64 = 13,
  kResource = 14,  // Elements are 64-bit handles; see HostCall.
  kVariant = 15,   // Likewise.
  kUint32 = 16,
  kUint16 = 17,
  kInt4 = 18,  // Types narrower than a byte occur only in a model's constants; no primitive takes them.
  kBfloat16 = 19,
  kInt2 = 20,
  kUint4 = 21,
  kFloat8E4m3fn = 22,
  kFloat8E5m2 = 23,
};
inline constexpr int kDataTypeCount = 24;

// An element of a string tensor, laid out as redpoll_string. The bytes belong to the model, an input or the run.
struct Text {
  const char* data = nullptr;
  size_t size = 0;

  std::string_view view() const { return {data, size}; }
};

const char* type_name(DataType type);
void append_text(std::string& out, DataType type);

int element_bits(DataType type);
inline size_t element_size(DataType type) { return static_cast<size_t>(element_bits(type) + 7) / 8; }
inline size_t byte_size(DataType type, int64_t elements) {
  return static_cast<size_t>((elements * element_bits(type) + 7) / 8);
}

// Real floating-point types of 16 bits or more.
bool is_float(DataType type);
// Integer types of 8 bits or more, without bool.
bool is_integer(DataType type);
inline bool is_complex(DataType type) { return type == DataType::kComplex64 || type == DataType::kComplex128; }
inline bool is_8_bit_integer(DataType type) { return type == DataType::kInt8 || type == DataType::kUint8; }
// What read_elements() and write_elements() handle.
inline bool is_real(DataType type) { return is_float(type) || is_integer(type) || type == DataType::kBool; }

struct IntegerRange {
  int64_t min;
  int64_t max;
};
// For any integer type or bool. uint64 is cut to what int64 holds.
IntegerRange integer_range(DataType type);

}  // namespace rp
