// The inner loop of a matrix product, for processors that can spread an element over a vector as they load it.
#pragma once

#include <type_traits>

#include "cpu/kernels/dot.h"

namespace rp::cpu::RP_TIER {

template <class Sum, int kPasses>
RP_INLINE Sum weights_of_pass(const std::byte* address, [[maybe_unused]] int pass) {
  if constexpr (kPasses == 1) {
    return load<Sum>(address);
  } else {
#if defined(RP_TIER_avx2)
    return as<I32>(_mm256_cvtepi8_epi16(load<__m128i>(address + pass * kVectorBytes / 2)));
#else
    return as<I32>(as<I16>(pass == 0 ? load<U16>(address) << 8 : load<U16>(address)) >> 8);
#endif
  }
}

template <Arithmetic kArithmetic, class Sum>
RP_INLINE Sum add_step(Sum sum, Sum inputs, Sum weights) {
#if defined(RP_TIER_avx512) || defined(RP_TIER_avxvnni)
  if constexpr (kArithmetic == Arithmetic::kShorts) return add_short_products(sum, inputs, weights);
#endif
  return add_products(sum, inputs, weights);
}

template <Arithmetic kArithmetic, class Sum, int kRows, int kVectors>
RP_INLINE void add_panel(Sum (&sums)[kRows][kVectors], const GemmTask& t, size_t row, const std::byte*& prefetch) {
  using Element = std::conditional_t<std::is_same_v<Sum, F32>, float, int32_t>;
  constexpr int kPasses = kArithmetic == Arithmetic::kFloat || kArithmetic == Arithmetic::kShorts ? 1 : kBytePasses;
  const std::byte* rows[kRows];
  RP_UNROLL
  for (int r = 0; r < kRows; ++r) rows[r] = t.rows[row + r];
  const std::byte* panel = t.panel;
  [[maybe_unused]] const size_t prefetch_step = t.prefetch_step;
  const DepthRun* run = t.runs;
  do {
    size_t k = run->offset;
    const size_t end = k + run->bytes;
    do {
      RP_UNROLL
      for (int pass = 0; pass < kPasses; ++pass) {
        Sum weights[kVectors];
        RP_UNROLL
        for (int v = 0; v < kVectors; ++v) weights[v] = weights_of_pass<Sum, kPasses>(panel + v * kVectorBytes, pass);
        RP_UNROLL
        for (int r = 0; r < kRows; ++r) {
          const Sum input = splat(load<Element>(rows[r] + k + 4 * pass));
          RP_UNROLL
          for (int v = 0; v < kVectors; ++v) sums[r][v] = add_step<kArithmetic>(sums[r][v], input, weights[v]);
        }
      }
      // A narrow or a low tile has no load to spare. A test at run time would make GCC copy the sums at each step.
      if constexpr (kVectors > 1 && kRows > 2) {
        __builtin_prefetch(prefetch, 0, 2);
        if constexpr (kVectors * kVectorBytes > 128) __builtin_prefetch(prefetch + 64, 0, 2);
        prefetch += prefetch_step;
      }
      panel += kVectors * kVectorBytes;
      k += 4 * kPasses;
    } while (k != end);
  } while (++run != t.runs + t.run_count);
}

}  // namespace rp::cpu::RP_TIER
