#include "cpu/depthwise_weights.h"

#include <bit>
#include <cstring>

#include "base/elements.h"
#include "cpu/requantization.h"
#include "primitives/epilogue.h"
#include "selection/kept.h"

namespace rp::cpu {
namespace {

// Up to a vector of them, without their quantisation.
void read_stored_weights(const Tier& tier, const Tensor& weights, int64_t first, int64_t count, float* values) {
  const DataType type = weights.type.data;
  const MapKernels::Function load = type == DataType::kFloat16 ? tier.map.load_half
                                    : type == DataType::kInt8  ? tier.map.load_int8
                                                               : nullptr;
  if (load != nullptr) {
    return load({.inputs = {{weights.as<std::byte>() + byte_size(type, first)}},
                 .output = reinterpret_cast<std::byte*>(values),
                 .rows = 1,
                 .length = static_cast<size_t>(count),
                 .p = {1, 0}});
  }
  if (type == DataType::kFloat32) return static_cast<void>(std::copy_n(weights.as<float>() + first, count, values));
  double stored[kMostLanes];
  read_elements(weights, first, 1, count, stored);
  for (int64_t i = 0; i < count; ++i) values[i] = static_cast<float>(stored[i]);
}

}  // namespace

DepthwiseWeights::DepthwiseWeights(const Tier& tier, const Instruction& instruction, const Window& window,
                                   bool overlaps)
    : tier_(tier),
      instruction_(instruction),
      window_(window),
      overlaps_(overlaps),
      channels_(instruction.inputs[1]->shape[3]),
      records_(ceil_div(channels_, tier.lanes)),
      groups_(window.y.size) {
  if (is_float32(instruction.inputs[0]->type)) return;
  head_ = 2;
  groups_ = ceil_div(window.y.size, tier.bytes.packed_rows);
  if (window.y.dilation == 1 || window.y.stride == 1)
    phases_ = (groups_ * tier.bytes.packed_rows - window.y.size) / window.y.stride + 1;
  if (tier.bytes.packed_rows == 2) return;

  const int32_t zero_point = signed_zero_point(instruction.inputs[1]->type);
  parts_ = std::max({1, ceil_div(128 + zero_point, 128), ceil_div(127 - zero_point, 127)});
}

void DepthwiseWeights::pack(std::byte* packed) const {
  auto* lines_needed = reinterpret_cast<uint32_t*>(packed + lines_needed_offset());
  for (int64_t first = 0; first < channels_; first += tier_.lanes, packed += record_bytes()) {
    const int64_t start = overlaps_ ? std::min(first, channels_ - tier_.lanes) : first;
    const int64_t count = std::min<int64_t>(tier_.lanes, channels_ - start);
    std::memset(packed, 0, record_bytes());
    if (!is_float32(instruction_.inputs[0]->type)) {
      if (kKeeps<Part::kDepthwiseU8>) *lines_needed++ = pack_bytes(start, count, packed);
    } else if (kKeeps<Part::kDepthwiseF32>) {
      pack_floats(start, count, packed);
    }
  }
}

// The bias and the scales are packed too, so they are part of the key.
Status DepthwiseWeights::pack_constants(WeightStore& store, WeightStore::Packed& packed) const {
  Operand source = *instruction_.inputs[1];
  const Operand* bias = instruction_.inputs[2];
  if (bias != nullptr && bias->role != Operand::Role::kModelConstant) source.role = bias->role;
  const TensorType& x = instruction_.inputs[0]->type;
  const WeightStore::Layout layout{reinterpret_cast<intptr_t>(&tier_.bytes),
                                   overlaps_ ? kOverlappingDepthwiseRecords : kDepthwiseRecords,
                                   channels_,
                                   window_.y.size << 32 | window_.x.size,
                                   window_.y.stride << 32 | phases_,
                                   bias != nullptr ? reinterpret_cast<intptr_t>(bias->data) : 0,
                                   bias != nullptr ? static_cast<int>(bias->type.data) : 0,
                                   x.zero_point,
                                   std::bit_cast<int32_t>(x.scale),
                                   std::bit_cast<int32_t>(result_type(instruction_).scale)};
  return store.get(
      source, layout, bytes(), [this](std::byte* memory) { pack(memory); }, packed);
}

void DepthwiseWeights::pack_floats(int64_t first, int64_t count, std::byte* record) const {
  const Operand& weights = *instruction_.inputs[1];
  auto* values = reinterpret_cast<float*>(record);
  read_float_bias(instruction_.inputs[2], first, count, values);
  for (int64_t tap = 0; tap < window_.taps(); ++tap) {
    values += tier_.lanes;
    read_stored_weights(tier_, weights, tap * channels_ + first, count, values);
    for (int64_t c = 0; weights.type.quantized() && c < count; ++c) {
      values[c] =
          (values[c] - static_cast<float>(weights.type.zero_point_at(first + c))) * weights.type.scale_at(first + c);
    }
  }
}

uint32_t DepthwiseWeights::pack_bytes(int64_t first, int64_t count, std::byte* record) const {
  const Operand& weights = *instruction_.inputs[1];
  auto* bias = reinterpret_cast<int32_t*>(record);
  read_integer_bias(instruction_.inputs[2], first, count, bias);
  read_output_scales(instruction_, first, count, reinterpret_cast<float*>(record) + tier_.lanes);
  const int32_t input_zero = instruction_.inputs[0]->type.zero_point - tier_.bytes.input_offset;
  const int32_t weight_zero = signed_zero_point(weights.type) + 128;
  const uint8_t flip = flip_to_unsigned(weights.type);
  const int rows = tier_.bytes.packed_rows;
  const int row_bits = std::countr_zero(static_cast<unsigned>(rows));
  const int bits = 32 / rows;
  const int32_t limit = 1 << (bits - 1);
  int64_t parts = 0;
  for (int64_t y = 0; y < window_.y.size; ++y) {
    for (int64_t x = 0; x < window_.x.size; ++x) {
      const uint8_t* stored = weights.as<uint8_t>() + (y * window_.x.size + x) * channels_ + first;
      int32_t rest[kMostLanes] = {};
      for (int64_t c = 0; c < count; ++c) {
        rest[c] = (stored[c] ^ flip) - weight_zero;
        bias[c] = static_cast<int32_t>(int64_t{bias[c]} - input_zero * rest[c]);  // Wraps, as sums do.
      }
      for (int64_t part = 0, left = 1; left != 0; parts = std::max(parts, ++part)) {
        uint32_t pieces[kMostLanes];
        left = 0;
        for (int c = 0; c < kMostLanes; ++c) {
          const int32_t piece = std::clamp(rest[c], -limit, limit - 1);
          pieces[c] = static_cast<uint32_t>(piece & (2 * limit - 1));
          left |= rest[c] -= piece;
        }
        for (int64_t phase = 0; phase < phases_; ++phase) {
          const int64_t line = y + phase * window_.y.stride;
          auto* words =
              reinterpret_cast<uint32_t*>(record + line_offset(phase, part, line >> row_bits)) + x * tier_.lanes;
          const int64_t shift = (line & (rows - 1)) * bits;
          for (int64_t c = 0; c < count; ++c) words[c] |= pieces[c] << shift;
        }
      }
    }
  }
  return static_cast<uint32_t>(parts * groups_);
}

}  // namespace rp::cpu
