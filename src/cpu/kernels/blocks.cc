// Rows of bytes by four-bit weights with a scale for each block. Weights so small can't overflow 16 bits within a
// group, so the tiers without a dot product sum in 16 bits too.
#include "cpu/kernels/kernels.h"

namespace rp::cpu::RP_TIER {
namespace {

constexpr int kBlockVectors = BlockTask::kVectors;

// Four inputs of a row, or four weights of each column, as add_nibble_products() takes them.
#if defined(RP_TIER_portable) || defined(RP_TIER_neon)
struct Factors {
  U16 even, odd;
};

RP_INLINE Factors spread_inputs(const std::byte* address) {
  const auto pairs = as<U16>(splat(load<int32_t>(address)));
  return {as<U16>(as<I16>(pairs << 8) >> 8), as<U16>(as<I16>(pairs) >> 8)};
}

RP_INLINE Factors take_nibbles(U32 packed, int half) {
  const U16 pairs = as<U16>(packed) >> 4 * half;
  return {pairs & 15, pairs >> 8 & 15};
}

RP_INLINE I32 add_nibble_products(I32 sum, Factors nibbles, Factors inputs) {
  return as<I32>(as<U16>(sum) + nibbles.even * inputs.even + nibbles.odd * inputs.odd);
}
#else
using Factors = I32;

RP_INLINE Factors spread_inputs(const std::byte* address) { return splat(load<int32_t>(address)); }
RP_INLINE Factors take_nibbles(U32 packed, int half) { return as<I32>(packed >> 4 * half & 0x0f0f0f0fU); }

RP_INLINE I32 add_nibble_products(I32 sum, Factors nibbles, Factors inputs) {
#if defined(RP_TIER_avx2)
  I32 products;
  __asm__("vpmaddubsw %3, %2, %1\n\tvpaddw %1, %0, %0" : "+x"(sum), "=&x"(products) : "x"(nibbles), "x"(inputs));
  return sum;
#else
  return add_products(sum, nibbles, inputs);
#endif
}
#endif

RP_INLINE I32 whole_sums(I32 sum) {
#if defined(RP_TIER_avx2)
  return as<I32>(_mm256_madd_epi16(raw(sum), _mm256_set1_epi16(1)));
#elif defined(RP_TIER_neon)
  return vpaddlq_s16(as<I16>(sum));
#else
  return kPackedRows == 4 ? sum : (as<I32>(as<U32>(sum) << 16) >> 16) + (sum >> 16);
#endif
}

template <int kRows>
RP_INLINE void add_group(F32 (&totals)[kRows][kBlockVectors], const std::byte* inputs, size_t stride,
                         const std::byte* weights, const std::byte* scales) {
  I32 sums[kRows][kBlockVectors];
  RP_UNROLL
  for (int i = 0; i < kRows * kBlockVectors; ++i)
    sums[i / kBlockVectors][i % kBlockVectors] = splat(load<int32_t>(inputs + i / kBlockVectors * stride));
  const auto add_word = [&](int word) RP_LAMBDA {
    RP_UNROLL
    for (int half = 0; half < 2; ++half) {
      Factors nibbles[kBlockVectors];
      RP_UNROLL
      for (int v = 0; v < kBlockVectors; ++v)
        nibbles[v] = take_nibbles(load<U32>(weights + (word * kBlockVectors + v) * kVectorBytes), half);
      RP_UNROLL
      for (int r = 0; r < kRows; ++r) {
        const Factors input = spread_inputs(inputs + r * stride + 4 + 8 * word + 4 * half);
        RP_UNROLL
        for (int v = 0; v < kBlockVectors; ++v) sums[r][v] = add_nibble_products(sums[r][v], nibbles[v], input);
      }
    }
  };
  if constexpr (kRows == 1) {
    RP_UNROLL
    for (int word = 0; word < 4; ++word) add_word(word);
  } else {
    _Pragma("GCC unroll 1") for (int word = 0; word < 4; ++word) add_word(word);
  }
  RP_UNROLL
  for (int v = 0; v < kBlockVectors; ++v) {
    const F32 scale = widen_halves(load<NarrowI16>(scales + v * kVectorBytes / 2));
    RP_UNROLL
    for (int r = 0; r < kRows; ++r) totals[r][v] = fma(to_float(whole_sums(sums[r][v])), scale, totals[r][v]);
  }
}

[[gnu::noinline]] void store_block_row(const BlockTask& t, size_t row, const F32 (&totals)[kBlockVectors]) {
  for (size_t column = 0; column < t.columns; column += kLanes) {
    const size_t bytes = 4 * min<size_t>(t.columns - column, kLanes);
    const F32 centered = fma(load<F32>(t.panel + 4 * column), splat(static_cast<float>(128 - t.zero_points[row])),
                             totals[column / kLanes]);
    const F32 bias = t.bias != nullptr ? load<F32>(t.bias + column, bytes) : F32{};
    store(t.output + row * t.output_stride + 4 * column,
          clamp(fma(centered, splat(t.row_scales[row]), bias), splat(t.min), splat(t.max)), bytes);
  }
}

template <int kRows>
[[gnu::noinline]] void multiply_blocks(const BlockTask& t, size_t row) {
  const size_t stride = t.groups * BlockTask::kRecordBytes;
  for (; row + kRows <= t.row_count; row += kRows) {
    F32 totals[kRows][kBlockVectors] = {};
    const std::byte* inputs = t.rows + row * stride;
    const std::byte* panel = t.panel + kBlockVectors * kVectorBytes;
    for (const std::byte* end = inputs + stride; inputs != end;) {
      const std::byte* scales = panel;
      panel += kBlockVectors * kVectorBytes / 2;
      for (size_t group = 0; group < t.groups_in_block; ++group) {
        // A row or two would wait for the weights at each new page.
        RP_UNROLL
        for (int line = 0; kRows <= 2 && line < 4 * kBlockVectors * kVectorBytes; line += 64)
          __builtin_prefetch(panel + 2048 + line);
        add_group(totals, inputs, stride, panel, scales);
        inputs += BlockTask::kRecordBytes;
        panel += 4 * kBlockVectors * kVectorBytes;
      }
    }
    for (int r = 0; r < kRows; ++r) store_block_row(t, row + r, totals[r]);
  }
  if constexpr (kRows > 1) {
    if (row < t.row_count) multiply_blocks<(kRows > 4 ? 2 : 1)>(t, row);
  }
}

#if defined(RP_TIER_avx512) || defined(RP_TIER_dotprod) || defined(RP_TIER_i8mm)
constexpr int kBlockRows = 8;
#elif defined(RP_TIER_portable) || (defined(RP_NEON) && !defined(__aarch64__))
constexpr int kBlockRows = 2;
#else
constexpr int kBlockRows = 4;
#endif

}  // namespace

void multiply_by_blocks(const BlockTask& task) {
  if constexpr (kKeeps<Part::kBlockProducts>) multiply_blocks<kBlockRows>(task, 0);
}

}  // namespace rp::cpu::RP_TIER
