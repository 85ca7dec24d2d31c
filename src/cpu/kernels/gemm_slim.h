// The inner loop for one row by a panel of cpu/slim_weights.h.
#pragma once

#include "cpu/kernels/dot.h"

namespace rp::cpu::RP_TIER {

// The other tiers take longer to widen weights than to wait for them.
#if defined(RP_TIER_portable) || (defined(RP_NEON) && !defined(__aarch64__))
inline constexpr bool kWidensHalves = false;
#else
inline constexpr bool kWidensHalves = true;
#endif
#if defined(RP_TIER_portable) || defined(RP_TIER_neon)
inline constexpr bool kWidensNibbles = false;
#else
inline constexpr bool kWidensNibbles = true;
#endif

template <Arithmetic kArithmetic>
inline constexpr bool kHasSlimGemm = kKeepsGemmOf<kArithmetic> &&
                                     (kArithmetic == Arithmetic::kFloat
                                          ? kWidensHalves && kKeeps<Part::kFloat16>
                                          : kArithmetic != Arithmetic::kShorts && kWidensNibbles &&
                                                kKeeps<Part::kCompressedWeights>);

// Calls `add(inputs)` for each step of the row's depth.
template <size_t kStepBytes, class Add>
RP_INLINE void for_each_step(const GemmTask& t, size_t row, Add add) {
  for (const DepthRun* run = t.runs; run != t.runs + t.run_count; ++run) {
    const std::byte* inputs = t.rows[row] + run->offset;
    for (const std::byte* end = inputs + run->bytes; inputs != end; inputs += kStepBytes) add(inputs);
  }
}

template <int kVectors>
RP_INLINE void add_slim_panel(F32 (&sums)[kVectors], const GemmTask& t, size_t row) {
  const std::byte* panel = t.panel;
  for_each_step<4>(t, row, [&](const std::byte* inputs) RP_LAMBDA {
    const F32 input = splat(load<float>(inputs));
    RP_UNROLL
    for (int v = 0; v < kVectors; ++v, panel += kVectorBytes / 2)
      sums[v] = fma(input, widen_halves(load<NarrowI16>(panel)), sums[v]);
  });
}

// A nibble is left at the top of its byte, which needs no sign extension, so the sums come out sixteen times too large.
template <int kVectors>
RP_INLINE void add_slim_panel(I32 (&sums)[kVectors], const GemmTask& t, size_t row) {
  const std::byte* panel = t.panel;
  I32 large[kVectors] = {};
  for_each_step<4 * kBytePasses>(t, row, [&](const std::byte* inputs) RP_LAMBDA {
    RP_UNROLL
    for (int i = 0; i < kBytePasses * kVectors; ++i) {
      const int pass = i / kVectors;
      const int v = i % kVectors;
      const std::byte* pair = panel + v / 2 * kVectorBytes;
      I32 weights;
      if constexpr (kBytePasses == 1) {
        weights = as<I32>(load<U32>(pair) << (v % 2 == 0 ? 4 : 0) & 0xf0f0f0f0U);
      } else {
        const U16 wide = widen_to_shorts(load<HalfU8>(pair + pass * kVectorBytes / 2));
        weights = as<I32>(as<I16>(v % 2 == 0 ? wide << 12 : wide >> 4 << 12) >> 8);
      }
      const I32 input = as<I32>(as<U8>(splat(load<int32_t>(inputs + 4 * pass))) ^ kInputOffset);
      large[v] = add_products(large[v], input, weights);
    }
    panel += (kVectors + 1) / 2 * kVectorBytes;
  });
  RP_UNROLL
  for (int v = 0; v < kVectors; ++v) sums[v] = as<I32>(as<U32>(sums[v]) + as<U32>(large[v] >> 4));
}

}  // namespace rp::cpu::RP_TIER
