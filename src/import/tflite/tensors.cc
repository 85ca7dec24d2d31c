#include "import/tflite/tensors.h"

#include <algorithm>
#include <cmath>

#include "import/tflite/compressed.h"
#include "import/tflite/schema.h"
#include "selection/kept.h"
#include "selection/require.h"

namespace rp::tflite {
namespace {

Shape read_shape(const Array<int32_t>& dims) {
  Shape shape;
  for (size_t axis = 0; axis < dims.size(); ++axis) shape.push_back(dims[axis]);
  return shape;
}

Status read_quantization(const Table& table, Value& value) {
  const DataType type = value.type.data;
  const auto scales = table.array<float>(QuantizationField::kScales);
  const auto zero_points = table.array<int64_t>(QuantizationField::kZeroPoints);
  // Converters leave scales on float tensors too, where they mean nothing.
  if (scales.size() == 0 || !(is_integer(type) || is_packed(type))) return {};
  if (zero_points.size() != scales.size() && zero_points.size() != 1) {
    return invalid_model("it has {} scales and {} zero points; export the model again", scales.size(),
                         zero_points.size());
  }
  ChannelQuantization channels{.scales = scales.to_vector()};
  // Taking a zero point from 64 bits could overflow. Only biases are that wide, and they have none.
  const IntegerRange range =
      element_bits(type) == 64 ? IntegerRange{0, 0} : integer_range(is_packed(type) ? DataType::kInt8 : type);
  channels.zero_points.resize(scales.size());
  for (size_t i = 0; i < scales.size(); ++i) {
    const int64_t zero_point = zero_points[std::min(i, zero_points.size() - 1)];
    if (!std::isfinite(scales[i]) || scales[i] < 0 || zero_point < range.min ||
        zero_point > std::min<int64_t>(range.max, INT32_MAX)) {
      return invalid_model("scale {} with zero point {} is not valid for {}; quantise the model again", scales[i],
                           zero_point, type);
    }
    channels.zero_points[i] = static_cast<int32_t>(zero_point);
  }
  if (scales.size() == 1) {
    if (scales[0] != 0) value.type = {type, scales[0], channels.zero_points[0]};
    return {};
  }
  // Some converters gave a depthwise bias the axis of its weights.
  channels.axis = value.rank() == 1 ? 0 : table.get<int32_t>(QuantizationField::kAxis);
  if (channels.axis < 0 || channels.axis >= value.rank() ||
      value.shape[channels.axis] != static_cast<int64_t>(scales.size())) {
    return invalid_model("it has {} scales along axis {} of shape {}; export the model again", scales.size(),
                         channels.axis, value.shape);
  }
  value.type.channels = std::make_shared<ChannelQuantization>(std::move(channels));
  return {};
}

// A count, then one more offset than that, then the characters.
Status read_strings(Bytes data, Value& value) {
  RP_REQUIRE(Part::kString);
  const Array<uint32_t> header(data);
  if (header.size() < 2 || header[0] > header.size() - 2) {
    return invalid_model("its {} bytes don't hold a list of strings; export the model again", data.size());
  }
  const size_t count = header[0];
  if (static_cast<int64_t>(count) != value.elements()) {
    return invalid_model("it holds {} strings, but has shape {}; export the model again", count, value.shape);
  }
  RP_TRY(allocate_storage(value));
  for (size_t i = 0; i < count; ++i) {
    const size_t start = header[i + 1];
    const size_t end = header[i + 2];
    if (start > end || end > data.size()) {
      return invalid_model("its string {} lies outside its {} bytes; export the model again", i, data.size());
    }
    value.as<Text>()[i] = {reinterpret_cast<const char*>(data.data()) + start, end - start};
  }
  return {};
}

Status read_data(Bytes data, const Table& sparsity, Value& value) {
  const DataType type = value.type.data;
  // A handle is valid only if the runner made it.
  if (type == DataType::kResource || type == DataType::kVariant) return {};
  if (type == DataType::kString) return read_strings(data, value);
  if (sparsity.present()) {
    RP_REQUIRE(Part::kCompressedWeights);
    return densify(sparsity, data, value);
  }
  if (data.size() < value.bytes()) {
    return invalid_model("it is {}, which takes {} bytes, but its buffer has {}; export the model again",
                         static_cast<const Tensor&>(value), value.bytes(), data.size());
  }
  if (reinterpret_cast<uintptr_t>(data.data()) % std::min(element_size(type), alignof(double)) == 0) {
    value.data = const_cast<std::byte*>(data.data());
    return {};
  }
  RP_TRY(allocate_storage(value));
  std::memcpy(value.data, data.data(), value.bytes());
  return {};
}

}  // namespace

Status read_tensor(const ModelFile& file, const Table& tensor, Value& value) {
  value.name = tensor.text(TensorField::kName);
  const int code = tensor.get<int8_t>(TensorField::kType);
  value.type = data_type_of(code);
  if (!value.type.known()) return unsupported("its type has the unknown number {}; use a newer Redpoll", code);
  value.shape = read_shape(tensor.array<int32_t>(TensorField::kShape));
  if (const Status status = value.shape.validate(); !status.ok()) {
    return invalid_model("{}; export the model again", status.message());
  }
  const Shape signature = read_shape(tensor.array<int32_t>(TensorField::kShapeSignature));
  value.declared_shape = signature.rank() == value.rank() ? signature : value.shape;
  RP_TRY(read_quantization(tensor.table(TensorField::kQuantization), value));

  if (tensor.get<uint32_t>(TensorField::kExternalBuffer) != 0) {
    return unsupported("its data is in another file; export the model with its weights inside");
  }
  Bytes data;
  RP_TRY(file.find_buffer(tensor.get<uint32_t>(TensorField::kBuffer), data));
  return data.empty() ? Status() : read_data(data, tensor.table(TensorField::kSparsity), value);
}

}  // namespace rp::tflite
