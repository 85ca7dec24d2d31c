#include "import/tflite/compressed.h"

#include <algorithm>

#include "base/elements.h"
#include "import/tflite/schema.h"
#include "import/tflite/tensors.h"
#include "primitives/block_matmul.h"

namespace rp::tflite {
namespace {

// Walks the tree of a sparse tensor, which has a level for each axis and one more for each axis that is cut in blocks.
class SparseWalk {
 public:
  SparseWalk(Bytes stored, Value& dense) : stored_(stored), dense_(dense), size_(element_size(dense.type.data)) {}

  bool read_levels(const Table& sparsity) {
    enum { kTraversalOrder, kBlockMap, kLevels };
    const auto order = sparsity.array<int32_t>(kTraversalOrder).to_vector<size_t>();
    const auto blocked_axes = sparsity.array<int32_t>(kBlockMap).to_vector<size_t>();
    const std::vector<Table> tables = sparsity.tables(kLevels);
    const auto rank = static_cast<size_t>(dense_.rank());
    if (blocked_axes.size() > rank || order.size() != rank + blocked_axes.size() || tables.size() != order.size()) {
      return false;
    }
    const Shape strides = dense_.shape.strides();
    std::vector<Level> axes(order.size());
    for (int axis = 0; axis < dense_.rank(); ++axis)
      axes[static_cast<size_t>(axis)] = {dense_.shape[axis], strides[axis]};
    for (size_t level = 0; level < order.size(); ++level) {
      if (order[level] >= order.size() || std::count(order.begin(), order.end(), order[level]) != 1) return false;
      if (order[level] < rank) continue;
      const size_t axis = blocked_axes[order[level] - rank];
      const int64_t block = tables[level].get<int32_t>(kDenseSize);
      if (axis >= rank || block < 1 || axes[axis].extent % block != 0) return false;
      axes[order[level]] = {block, axes[axis].stride};
      axes[axis] = {axes[axis].extent / block, axes[axis].stride * block};
    }
    for (size_t level = 0; level < order.size(); ++level) {
      Level& added = levels_.emplace_back(axes[order[level]]);
      added.compressed = tables[level].get<int8_t>(kFormat) != 0;
      added.segments = read_indices(tables[level], kSegmentsType);
      added.indices = read_indices(tables[level], kIndicesType);
      if (!std::is_sorted(added.segments.begin(), added.segments.end())) return false;
    }
    return true;
  }

  bool fill(size_t depth, size_t position, int64_t offset) const {
    if (depth == levels_.size()) {
      if (position >= stored_.size() / size_) return false;
      std::memcpy(dense_.as<std::byte>() + static_cast<size_t>(offset) * size_, &stored_[position * size_], size_);
      return true;
    }
    const Level& level = levels_[depth];
    const auto extent = static_cast<size_t>(level.extent);
    if (level.compressed &&
        (position + 1 >= level.segments.size() || level.segments[position + 1] > level.indices.size())) {
      return false;
    }
    const size_t first = level.compressed ? level.segments[position] : position * extent;
    const size_t end = level.compressed ? level.segments[position + 1] : first + extent;
    if (end - first > extent) return false;
    for (size_t child = first; child < end; ++child) {
      const size_t index = level.compressed ? level.indices[child] : child - first;
      if (index >= extent || !fill(depth + 1, child, offset + static_cast<int64_t>(index) * level.stride)) return false;
    }
    return true;
  }

 private:
  enum { kFormat, kDenseSize, kSegmentsType, kSegments, kIndicesType, kIndices };

  struct Level {
    int64_t extent = 0;
    int64_t stride = 0;  // In the dense tensor.
    bool compressed = false;
    std::vector<size_t> segments;
    std::vector<size_t> indices;
  };

  static std::vector<size_t> read_indices(const Table& level, int type_field) {
    enum { kInt32 = 1, kUint16, kUint8 };
    const Table values = level.table(type_field + 1);
    switch (level.get<uint8_t>(type_field)) {
      case kInt32: return values.array<uint32_t>(0).to_vector<size_t>();
      case kUint16: return values.array<uint16_t>(0).to_vector<size_t>();
      case kUint8: return values.array<uint8_t>(0).to_vector<size_t>();
      default: return {};
    }
  }

  Bytes stored_;
  Value& dense_;
  size_t size_;
  std::vector<Level> levels_;
};

int64_t stored_at(const Value& value, int64_t index) {
  if (!is_packed(value.type.data)) return integer_at(value, index);
  const int bits = element_bits(value.type.data);
  const int field = value.as<uint8_t>()[index * bits / 8] >> (index * bits % 8) & ((1 << bits) - 1);
  const int sign = value.type.data == DataType::kUint4 ? 0 : 1 << (bits - 1);
  return (field ^ sign) - sign;
}

enum Details : uint8_t { kNoDetails, kCustomDetails, kBlockwise, kMultiAxis };
enum DetailsField { kScales, kZeroPoints };

// How many elements along each axis share a scale. Empty if the table makes no sense for this shape.
Shape block_shape(const Table& quantization, const Shape& shape) {
  enum { kBlockSize = 2, kAxesOrBlockShape };
  const Table details = quantization.table(QuantizationField::kDetails);
  const auto list = details.array<int32_t>(kAxesOrBlockShape).to_vector<int64_t>();
  const int64_t size = details.get<int32_t>(kBlockSize);
  if (shape.rank() == 0) return {};
  if (quantization.get<uint8_t>(QuantizationField::kDetailsType) == kBlockwise) {
    return list.empty() ? Shape::filled(shape.rank(), 1).with(shape.rank() - 1, size) : Shape(list);
  }
  Shape block = size == 0 ? shape : shape.with(shape.rank() - 1, size);
  for (const int64_t axis : list) {
    if (axis < 0 || axis >= shape.rank()) return {};
    if (size == 0 || axis != shape.rank() - 1) block[static_cast<int>(axis)] = 1;
  }
  return block;
}

Status dequantize_blocks(const Graph& graph, const Value& value, const Table& quantization, Value& expanded) {
  const Shape block = block_shape(quantization, value.shape);
  if (block.rank() == 0 || block.rank() != value.rank() || *std::min_element(block.begin(), block.end()) < 1) {
    return invalid_model("blocks of {} don't fit its shape {}; export the model again", block, value.shape);
  }
  Shape grid = value.shape;
  for (int axis = 0; axis < grid.rank(); ++axis) grid[axis] = (grid[axis] + block[axis] - 1) / block[axis];

  const Table details = quantization.table(QuantizationField::kDetails);
  const auto find = [&](int field) -> const Value* {
    const auto id = details.get<int32_t>(field);
    if (static_cast<size_t>(id) >= graph.file_values) return nullptr;
    const Value& found = graph.value(id);
    const bool readable = is_real(found.type.data) || (field == kZeroPoints && is_packed(found.type.data));
    return found.constant() && readable && !found.type.channels && found.elements() == grid.elements() ? &found
                                                                                                       : nullptr;
  };
  const Value* scales = find(kScales);
  const Value* zero_points = find(kZeroPoints);
  if (scales == nullptr || (zero_points == nullptr && details.get<int32_t>(kZeroPoints) >= 0)) {
    return invalid_model("it lacks constant scales or zero points for its {} blocks; export the model again", grid);
  }

  expanded.type = DataType::kFloat32;
  RP_TRY(allocate_storage(expanded));
  const Shape strides = value.shape.strides();
  for (int64_t start = 0, end = value.elements(); start < end;) {
    int64_t cell = 0;
    for (int axis = 0; axis < grid.rank(); ++axis) {
      cell = cell * grid[axis] + start / strides[axis] % value.shape[axis] / block[axis];
    }
    const double scale = real_at(*scales, cell);
    const auto zero_point = static_cast<double>(zero_points != nullptr ? stored_at(*zero_points, cell) : 0);
    for (int64_t run = std::min(block.last(), value.shape.last() - start % value.shape.last()); run > 0;
         --run, ++start) {
      expanded.as<float>()[start] =
          static_cast<float>((static_cast<double>(stored_at(value, start)) - zero_point) * scale);
    }
  }
  return {};
}

bool has_blocks(const Table& quantization) {
  const auto details = quantization.get<uint8_t>(QuantizationField::kDetailsType);
  return details == kBlockwise || details == kMultiAxis;
}

}  // namespace

Value unpacked(const Value& value) {
  Value result{{value.type, value.shape}, value.name};
  result.type.data = DataType::kInt8;
  return result;
}

Status densify(const Table& sparsity, Bytes stored, Value& value) {
  if (is_packed(value.type.data)) {
    return unsupported("it is both sparse and {}; export the model with dense weights", value.type.data);
  }
  SparseWalk walk(stored, value);
  if (walk.read_levels(sparsity)) {
    RP_TRY(allocate_storage(value));
    if (value.elements() == 0 || walk.fill(0, 0, 0)) return {};
  }
  return invalid_model("its sparse indices don't fit its shape {} and its data; export the model again", value.shape);
}

bool needs_expanding(const Value& value, const Table& quantization) {
  return is_packed(value.type.data) || (is_integer(value.type.data) && has_blocks(quantization));
}

ValueId find_block_scales(const Graph& graph, const Value& value, const Table& quantization) {
  if (value.type.data != DataType::kInt4 || !value.constant() || value.rank() != 2 || value.elements() == 0 ||
      !has_blocks(quantization)) {
    return kNoValue;
  }
  const Shape block = block_shape(quantization, value.shape);
  const Table details = quantization.table(QuantizationField::kDetails);
  const auto id = details.get<int32_t>(kScales);
  if (block.rank() != 2 || block[0] != 1 || block[1] < 1 || block[1] % BlockMatMul::kGroup != 0 ||
      value.shape[1] % block[1] != 0 || details.get<int32_t>(kZeroPoints) >= 0 ||
      static_cast<size_t>(id) >= graph.file_values) {
    return kNoValue;
  }
  const Value& scales = graph.value(id);
  const bool fits = scales.constant() && scales.type == TensorType(DataType::kFloat16) &&
                    scales.elements() == value.elements() / block[1];
  return fits ? id : kNoValue;
}

Status expand(const Graph& graph, const Value& value, const Table& quantization, Value& expanded) {
  expanded = unpacked(value);
  if (has_blocks(quantization)) return dequantize_blocks(graph, value, quantization, expanded);
  RP_TRY(allocate_storage(expanded));
  for (int64_t i = 0, count = value.elements(); i < count; ++i) {
    expanded.as<int8_t>()[i] = static_cast<int8_t>(stored_at(value, i));
  }
  return {};
}

}  // namespace rp::tflite
