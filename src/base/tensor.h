#pragma once

#include <memory>
#include <vector>

#include "base/data_type.h"
#include "base/shape.h"

namespace rp {

// A scale and a zero point for each index along `axis` or, where `block_size` is not 0, for each run of that many
// elements. The two lists are equally long.
struct ChannelQuantization {
  std::vector<float> scales;
  std::vector<int32_t> zero_points;
  int axis = 0;
  int block_size = 0;
};

// What a tensor's elements mean: real = scale * (stored - zero_point) where it is quantised.
struct TensorType {
  DataType data = DataType::kUnknown;
  float scale = 0;  // 0 unless quantised per tensor.
  int32_t zero_point = 0;
  std::shared_ptr<const ChannelQuantization> channels;

  TensorType() = default;
  TensorType(DataType plain) : data(plain) {}  // NOLINT(google-explicit-constructor)
  TensorType(DataType stored, float step, int32_t zero) : data(stored), scale(step), zero_point(zero) {}

  bool known() const { return data != DataType::kUnknown; }
  bool quantized() const { return scale != 0 || channels != nullptr; }
  // 1 and 0 for a plain tensor.
  float scale_at(int64_t channel) const {
    return channels ? channels->scales[static_cast<size_t>(channel)] : scale != 0 ? scale : 1.0F;
  }
  int32_t zero_point_at(int64_t channel) const {
    return channels ? channels->zero_points[static_cast<size_t>(channel)] : zero_point;
  }

  bool operator==(const TensorType&) const = default;
};

// Dense and row-major. It does not own its data.
struct Tensor {
  TensorType type;
  Shape shape;
  void* data = nullptr;

  int rank() const { return shape.rank(); }
  int64_t elements() const { return shape.elements(); }
  size_t bytes() const { return byte_size(type.data, elements()); }
  template <class T>
  T* as() const {
    return static_cast<T*>(data);
  }
  template <class T>
  std::span<T> span() const {
    return {as<T>(), static_cast<size_t>(elements())};
  }
};

// As in "float32[1, 10]".
inline void append_text(std::string& out, const Tensor& tensor) {
  out += format("{}{}", tensor.type.data, tensor.shape);
}

}  // namespace rp
