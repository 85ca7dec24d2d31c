#include "cpu/depthwise_weights.h"

#include <bit>
#include <cstring>

#include "base/elements.h"
#include "cpu/requantization.h"

namespace rp::cpu {

DepthwiseWeights::DepthwiseWeights(const Tier& tier, const Instruction& instruction, const Window& window)
    : tier_(tier),
      instruction_(instruction),
      window_(window),
      channels_(instruction.inputs[1]->shape[3]),
      padded_channels_(round_up(channels_, tier.lanes)),
      groups_(window.y.size) {
  if (is_float32(instruction.inputs[0]->type)) return;
  groups_ = ceil_div(window.y.size, tier.packed_rows);
  if (window.y.dilation == 1) phases_ = (groups_ * tier.packed_rows - window.y.size) / window.y.stride + 1;
  if (tier.packed_rows == 2) return;

  const Operand& weights = *instruction.inputs[1];
  const int32_t zero_point = signed_zero_point(weights.type);
  int32_t lowest = -128 - zero_point;
  int32_t highest = 127 - zero_point;
  if (weights.constant() && zero_point != 0) {
    lowest = highest = 0;
    for (int64_t i = 0; i < weights.elements(); ++i) {
      lowest = std::min(lowest, centered(i));
      highest = std::max(highest, centered(i));
    }
  }
  parts_ = std::max({1, ceil_div(-lowest, 128), ceil_div(highest, 127)});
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
  const int32_t input_zero = instruction_.inputs[0]->type.zero_point;
  auto* lines_needed = reinterpret_cast<uint32_t*>(packed + lines_needed_offset());
  const int lane_bits = std::countr_zero(static_cast<unsigned>(tier_.lanes));
  const int bits = 32 / tier_.packed_rows;
  const int32_t limit = 1 << (bits - 1);
  for (int64_t tap = 0; tap < window_.taps(); ++tap) {
    for (int64_t phase = 0; phase < phases_; ++phase) {
      const int64_t line = tap / window_.x.size + phase * window_.y.stride;
      const int64_t shift = line % tier_.packed_rows * bits;
      auto* words = reinterpret_cast<uint32_t*>(packed + line_offset(phase, 0, line / tier_.packed_rows)) +
                    tap % window_.x.size * padded_channels_;
      const size_t part_words = line_offset(0, 1, 0) / sizeof(uint32_t);
      for (int64_t c = 0; c < channels_; ++c) {
        int32_t rest = centered(tap * channels_ + c);
        if (phase == 0) bias[c] -= input_zero * rest;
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
