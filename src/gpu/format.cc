#include "gpu/format.h"

#include <bit>

namespace rp::gpu {
namespace {

enum Kind : int32_t { kFloat = 16, kBfloat = 32, kSigned = 48, kUnsigned = 64, kBool = 80 };

int32_t kind_of(DataType type) {
  if (type == DataType::kBfloat16) return kBfloat;
  if (type == DataType::kBool) return kBool;
  if (is_float(type)) return kFloat;
  return is_integer(type) && integer_range(type).min < 0 ? kSigned : kUnsigned;
}

}  // namespace

Descriptor descriptor_of(const TensorType& type, size_t offset, int32_t flags) {
  const size_t size = element_size(type.data);
  const int32_t format = static_cast<int32_t>(size) | kind_of(type.data) | flags | (type.scale != 0 ? kQuantized : 0);
  return {static_cast<int32_t>(offset / size), format, bits_of(type.scale), type.zero_point};
}

DataType bits_type(size_t element_size) {
  return element_size == 1 ? DataType::kUint8 : element_size == 2 ? DataType::kUint16 : DataType::kUint32;
}

int32_t bits_of(float value) { return std::bit_cast<int32_t>(value); }

}  // namespace rp::gpu
