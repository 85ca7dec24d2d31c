#include "cpu/slim_weights.h"

#include <cstring>

namespace rp::cpu {
namespace {

constexpr uint64_t kHighNibbles = 0xf0f0f0f0f0f0f0f0;

uint64_t load_word(const std::byte* address, size_t bytes = sizeof(uint64_t)) {
  uint64_t word = 0;
  std::memcpy(&word, address, bytes);
  return word;
}

// In such a byte the top five bits are alike.
bool fits_in_nibbles(const Tensor& weights) {
  const auto fits = [](uint64_t word) { return ((word ^ word << 1) & kHighNibbles) == 0; };
  const size_t whole = weights.bytes() / 8 * 8;
  for (size_t i = 0; i < whole; i += 8) {
    if (!fits(load_word(weights.as<std::byte>() + i))) return false;
  }
  return fits(load_word(weights.as<std::byte>() + whole, weights.bytes() - whole));
}

}  // namespace

bool keeps_weights_slim(const Target& target, Arithmetic arithmetic, const GemmGeometry& g, size_t matrix_bytes) {
  const Tensor& weights = *g.first_matrix.tensor;
  if (g.images * g.pixels() > 2 || g.matrices != 1 || matrix_bytes < target.l2_bytes / 8 ||
      target.tier.gemm[static_cast<int>(arithmetic)]->slim_by_width[0].run == nullptr) {
    return false;
  }
  if (arithmetic == Arithmetic::kFloat)
    return weights.type.data == DataType::kFloat16 && g.first_matrix.depth_stride == 1;
  return weights.type.data == DataType::kInt8 && fits_in_nibbles(weights);
}

void pack_halves(const Tier& tier, const WeightMatrix& matrix, const Panel& panel, std::byte* packed) {
  const auto steps = static_cast<size_t>(matrix.runs * matrix.run_depth);
  const size_t step_bytes = slim_step_bytes(tier, Arithmetic::kFloat, panel);
  if (panel.columns != panel.width) std::memset(packed, 0, steps * step_bytes);
  tier.copy.transpose_shorts(
      matrix.tensor->as<std::byte>() + 2 * (matrix.offset + panel.first_column * matrix.column_stride),
      static_cast<size_t>(2 * matrix.column_stride), packed, step_bytes, static_cast<size_t>(panel.columns), steps);
}

void pack_nibbles(const Tier& tier, const std::byte* bytes, int64_t steps, const Panel& panel, std::byte* packed) {
  const int64_t vector_bytes = 4 * tier.lanes;
  for (int64_t step = 0; step < steps; ++step, bytes += 4 * panel.width) {
    for (int64_t low = 0; low < 4 * panel.width; low += 2 * vector_bytes) {
      const bool paired = low + vector_bytes < 4 * panel.width;
      for (int64_t i = low; i < low + vector_bytes; i += 8, packed += 8) {
        const uint64_t word = (load_word(bytes + i) & ~kHighNibbles) |
                              (paired ? load_word(bytes + i + vector_bytes) << 4 & kHighNibbles : 0);
        std::memcpy(packed, &word, sizeof word);
      }
    }
  }
}

}  // namespace rp::cpu
