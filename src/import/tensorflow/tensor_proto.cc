#include "import/tensorflow/tensor_proto.h"

#include <algorithm>
#include <cstring>

namespace rp::tensorflow {
namespace {

struct TensorField {
  enum {
    kType = 1,
    kShape,
    kContent = 4,
    kFloats,
    kDoubles,
    kIntegers,
    kStrings,
    kComplex64s,
    kInt64s,
    kBools,
    kComplex128s,
    kHalves,
    kUint32s = 16,
    kUint64s
  };
};

// A few bytes of a file can ask for a tensor of any size, filled with one value.
constexpr size_t kMostRepeatedBytes = size_t{1} << 30;

// Where the elements of a type are listed: the field, and the width of its numbers as Numbers takes it.
std::pair<uint32_t, size_t> listing_of(DataType type) {
  switch (type) {
    case DataType::kFloat32: return {TensorField::kFloats, 4};
    case DataType::kFloat64: return {TensorField::kDoubles, 8};
    case DataType::kComplex64: return {TensorField::kComplex64s, 4};
    case DataType::kComplex128: return {TensorField::kComplex128s, 8};
    case DataType::kInt64: return {TensorField::kInt64s, 0};
    case DataType::kBool: return {TensorField::kBools, 0};
    case DataType::kFloat16:
    case DataType::kBfloat16: return {TensorField::kHalves, 0};
    case DataType::kUint32: return {TensorField::kUint32s, 0};
    case DataType::kUint64: return {TensorField::kUint64s, 0};
    default: return {TensorField::kIntegers, 0};
  }
}

// Returns how many bytes the listed elements fill.
size_t read_listed(Message tensor, const Value& value) {
  const DataType type = value.type.data;
  const size_t size = element_size(type) / (is_complex(type) ? 2 : 1);
  size_t filled = 0;
  const auto put = [&](const void* element) {
    if (filled == value.bytes()) return;
    std::memcpy(value.as<char>() + filled, element, size);
    filled += size;
  };
  if (type == DataType::kString) {
    for (const Field& field : tensor) {
      const Text text{field.bytes.data(), field.bytes.size()};
      if (field.number == TensorField::kStrings) put(&text);
    }
    return filled;
  }
  const auto [field, width] = listing_of(type);
  Numbers numbers(tensor, field, width);
  for (uint64_t bits = 0; numbers.next(bits);) put(&bits);
  return filled;
}

}  // namespace

DataType data_type_of(int64_t code) {
  using enum DataType;
  constexpr int64_t kReferenceOffset = 100;
  // Of the quantised types, from 11 to 16, only quint8 is read: as the levels that Dequantize takes.
  static constexpr DataType kTypes[] = {kUnknown,    kFloat32, kFloat64,   kInt32,   kUint8,   kInt16,
                                        kInt8,       kString,  kComplex64, kInt64,   kBool,    kUnknown,
                                        kUint8,      kUnknown, kBfloat16,  kUnknown, kUnknown, kUint16,
                                        kComplex128, kFloat16, kResource,  kVariant, kUint32,  kUint64};
  if (code > kReferenceOffset) code -= kReferenceOffset;
  return code >= 0 && code < std::ssize(kTypes) ? kTypes[code] : kUnknown;
}

bool read_shape(Message shape, Shape& dims) {
  enum { kSize = 1, kDimension, kUnknownRank };
  dims = {};
  for (const Field& field : shape) {
    if (field.number == kDimension) dims.push_back(std::max<int64_t>(Message(field.bytes).integer(kSize), -1));
  }
  return shape.integer(kUnknownRank) == 0;
}

Status read_tensor(Message tensor, Value& value) {
  const DataType type = data_type_of(tensor.integer(TensorField::kType));
  if (!is_real(type) && !is_complex(type) && type != DataType::kString) {
    return unsupported("constants of TensorFlow's type {} can't be read; export the model with plain types",
                       tensor.integer(TensorField::kType));
  }
  value.type = type;
  read_shape(tensor.child(TensorField::kShape), value.shape);
  RP_TRY(value.shape.validate());
  value.declared_shape = value.shape;
  const size_t bytes = value.bytes();
  const size_t size = element_size(type);
  const std::string_view content = tensor.text(TensorField::kContent);
  if (!tensor.well_formed() || (content.empty() ? bytes > kMostRepeatedBytes : content.size() != bytes) ||
      (type == DataType::kString && !content.empty())) {
    return invalid_model("its constant {} has {} bytes of data; export the model again", value, content.size());
  }
  if (!content.empty() && reinterpret_cast<uintptr_t>(content.data()) % size == 0) {
    value.data = const_cast<char*>(content.data());
    return {};
  }
  RP_TRY(allocate_storage(value));
  char* data = value.as<char>();
  if (!content.empty()) {
    std::memcpy(data, content.data(), bytes);
    return {};
  }
  // The last listed element stands for all that follow.
  for (size_t end = read_listed(tensor, value) / size * size; end != 0 && end < bytes; end += size) {
    std::memcpy(data + end, data + end - size, size);
  }
  return {};
}

}  // namespace rp::tensorflow
