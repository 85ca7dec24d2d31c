#include "cpu/depthwise_weights.h"

#include <bit>
#include <cstring>

#include "base/elements.h"
#include "cpu/requantization.h"
#include "primitives/epilogue.h"

namespace rp::cpu {

DepthwiseWeights::DepthwiseWeights(const Tier& tier, const Instruction& instruction, const Window& window)
    : tier_(tier),
      instruction_(instruction),
      window_(window),
      channels_(instruction.inputs[1]->shape[3]),
      padded_channels_(round_up(channels_, tier.lanes)),
      groups_(window.y.size) {
  if (is_float32(instruction.inputs[0]->type)) return;
  groups_ = ceil_div(window.y.size, tier.bytes.packed_rows);
  if (window.y.dilation == 1) phases_ = (groups_ * tier.bytes.packed_rows - window.y.size) / window.y.stride + 1;
  if (tier.bytes.packed_rows == 2) return;

  const int32_t zero_point = signed_zero_point(instruction.inputs[1]->type);
  parts_ = std::max({1, ceil_div(128 + zero_point, 128), ceil_div(127 - zero_point, 127)});
}

int32_t DepthwiseWeights::centered(int64_t index) const {
  const Operand& weights = *instruction_.inputs[1];
  const int32_t stored =
      weights.type.data == DataType::kUint8 ? weights.as<uint8_t>()[index] : int32_t{weights.as<int8_t>()[index]};
  return stored - weights.type.zero_point_at(0);
}

void DepthwiseWeights::pack(std::byte* packed) const {
  std::memset(packed, 0, bytes());
  is_float32(instruction_.inputs[0]->type) ? pack_floats(packed) : pack_bytes(packed);
}

// The bias and the scales are packed too, so they are part of the key.
Status DepthwiseWeights::pack_constants(WeightStore& store, WeightStore::Packed& packed) const {
  constexpr int64_t kTag = 3;
  Operand source = *instruction_.inputs[1];
  const Operand* bias = instruction_.inputs[2];
  if (bias != nullptr && bias->role != Operand::Role::kModelConstant) source.role = bias->role;
  const TensorType& x = instruction_.inputs[0]->type;
  const WeightStore::Layout layout{reinterpret_cast<intptr_t>(&tier_.bytes),
                                   kTag,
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

void DepthwiseWeights::pack_floats(std::byte* packed) const {
  const Operand& weights = *instruction_.inputs[1];
  read_float_bias(instruction_.inputs[2], 0, channels_, reinterpret_cast<float*>(packed + bias_offset()));
  constexpr int64_t kBatch = 64;
  double stored[kBatch];
  for (int64_t tap = 0; tap < window_.taps(); ++tap) {
    float* row = reinterpret_cast<float*>(packed) + tap * padded_channels_;
    for (int64_t first = 0; first < channels_; first += kBatch) {
      const int64_t count = std::min(kBatch, channels_ - first);
      read_elements(weights, tap * channels_ + first, 1, count, stored);
      for (int64_t c = first; c < first + count; ++c) {
        row[c] = static_cast<float>((stored[c - first] - weights.type.zero_point_at(c)) * weights.type.scale_at(c));
      }
    }
  }
}

void DepthwiseWeights::pack_bytes(std::byte* packed) const {
  auto* bias = reinterpret_cast<int32_t*>(packed + bias_offset());
  read_integer_bias(instruction_.inputs[2], 0, channels_, bias);
  read_output_scales(instruction_, 0, channels_, reinterpret_cast<float*>(packed + scales_offset()));
  const int32_t input_zero = instruction_.inputs[0]->type.zero_point - tier_.bytes.input_offset;
  auto* lines_needed = reinterpret_cast<uint32_t*>(packed + lines_needed_offset());
  const int lane_bits = std::countr_zero(static_cast<unsigned>(tier_.lanes));
  const int bits = 32 / tier_.bytes.packed_rows;
  const int32_t limit = 1 << (bits - 1);
  for (int64_t tap = 0; tap < window_.taps(); ++tap) {
    for (int64_t phase = 0; phase < phases_; ++phase) {
      const int64_t line = tap / window_.x.size + phase * window_.y.stride;
      const int64_t shift = line % tier_.bytes.packed_rows * bits;
      auto* words = reinterpret_cast<uint32_t*>(packed + line_offset(phase, 0, line / tier_.bytes.packed_rows)) +
                    tap % window_.x.size * padded_channels_;
      const size_t part_words = line_offset(0, 1, 0) / sizeof(uint32_t);
      for (int64_t c = 0; c < channels_; ++c) {
        int32_t rest = centered(tap * channels_ + c);
        if (phase == 0) bias[c] = static_cast<int32_t>(int64_t{bias[c]} - input_zero * rest);  // Wraps, as sums do.
        uint32_t lines = 0;
        for (uint32_t* word = words + c; rest != 0; word += part_words) {
          lines += static_cast<uint32_t>(groups_);
          lines_needed[c >> lane_bits] = std::max(lines_needed[c >> lane_bits], lines);
          const int32_t piece = std::clamp(rest, -limit, limit - 1);
          *word |= static_cast<uint32_t>(piece & (2 * limit - 1)) << shift;
          rest -= piece;
        }
      }
    }
  }
}

}  // namespace rp::cpu
