// The inner loop for GemmKernels::paired_by_halves. One load spreads two inputs, and neighbouring lanes sum them apart.
#pragma once

#include <utility>

#include "cpu/kernels/dot.h"

namespace rp::cpu::RP_TIER {

template <Arithmetic kArithmetic>
inline constexpr bool kHasPairedGemm = kLanes == 16 && kKeepsGemmOf<kArithmetic> &&
                                       (kArithmetic == Arithmetic::kFloat || kArithmetic == Arithmetic::kBytes);

// The sums of neighbouring lanes: those of `a`, and then those of `b`.
template <class Sum, size_t... kIndex>
RP_INLINE Sum add_neighbours(Sum a, Sum b, std::index_sequence<kIndex...> /*lanes*/) {
  return __builtin_shufflevector(a, b, (2 * kIndex)...) + __builtin_shufflevector(a, b, (2 * kIndex + 1)...);
}

template <int kHalves, class Sum, int kRows, int kVectors>
RP_INLINE void sum_paired_panel(Sum (&sums)[kRows][kVectors], const GemmTask& t, size_t row) {
  using Pairs [[gnu::vector_size(kVectorBytes)]] = int64_t;
  Sum halves[kRows][kHalves] = {};
  const std::byte* rows[kRows];
  RP_UNROLL
  for (int r = 0; r < kRows; ++r) rows[r] = t.rows[row + r];
  const std::byte* panel = t.panel;
  const DepthRun* run = t.runs;
  do {
    size_t k = run->offset;
    const size_t end = k + run->bytes;
    do {
      Sum weights[kHalves];
      RP_UNROLL
      for (int h = 0; h < kHalves; ++h) weights[h] = load<Sum>(panel + h * kVectorBytes);
      RP_UNROLL
      for (int r = 0; r < kRows; ++r) {
        const auto inputs = as<Sum>(load<int64_t>(rows[r] + k) + Pairs{});
        RP_UNROLL
        for (int h = 0; h < kHalves; ++h) halves[r][h] = add_products(halves[r][h], inputs, weights[h]);
      }
      panel += 2 * kVectors * kVectorBytes;
      k += 8;
    } while (k != end);
  } while (++run != t.runs + t.run_count);
  RP_UNROLL
  for (int i = 0; i < kRows * kHalves; ++i) keep_in_register(halves[i / kHalves][i % kHalves]);
  RP_UNROLL
  for (int i = 0; i < kRows * kVectors; ++i) {
    const int r = i / kVectors;
    const int v = i % kVectors;
    sums[r][v] =
        add_neighbours(halves[r][2 * v], halves[r][min(2 * v + 1, kHalves - 1)], std::make_index_sequence<kLanes>());
  }
}

}  // namespace rp::cpu::RP_TIER
