// The sums of some rows by one panel, in registers.
#pragma once

#include <type_traits>

#include "cpu/kernels/dot.h"

// Each defines add_panel<arithmetic>(sums, task, row, prefetch), the inner loop.
#if defined(RP_NEON)
#include "cpu/kernels/gemm_by_lanes.h"
#else
#include "cpu/kernels/gemm_by_broadcast.h"
#endif

namespace rp::cpu::RP_TIER {

template <Arithmetic kArithmetic, int kRows, int kVectors>
struct Tile {
  using Sum = std::conditional_t<kArithmetic == Arithmetic::kFloat, F32, I32>;
  Sum sums[kRows][kVectors];

  template <class Visitor>
  RP_INLINE static void for_each_sum(Visitor visit) {
    RP_UNROLL
    for (int i = 0; i < kRows * kVectors; ++i) visit(i / kVectors, i % kVectors);
  }

  // Around the inner loop, so that GCC doesn't carry a second copy of each sum through it in the type of a later use.
  RP_INLINE void pin() {
    for_each_sum([&](int r, int v) RP_LAMBDA { keep_in_register(sums[r][v]); });
  }

  RP_INLINE void start(const GemmTask& t, size_t row) {
    const void* bias = kArithmetic == Arithmetic::kFloat ? static_cast<const void*>(t.bias) : t.integer_bias;
    constexpr bool kBiased = kArithmetic != Arithmetic::kShorts;
    for_each_sum([&](int r, int v)
                     RP_LAMBDA { sums[r][v] = kBiased ? load<Sum>(static_cast<const Sum*>(bias) + v) : Sum{}; });
    if constexpr (kArithmetic == Arithmetic::kBytesToFloat) {
      for_each_sum([&](int r, int v)
                       RP_LAMBDA { sums[r][v] = as<I32>(as<U32>(sums[r][v]) * as<U32>(splat(t.row_terms[row + r]))); });
    } else if constexpr (kArithmetic == Arithmetic::kBytes) {
      if (t.row_terms == nullptr) return;
      for_each_sum([&](int r, int v)
                       RP_LAMBDA { sums[r][v] = as<I32>(as<U32>(sums[r][v]) + as<U32>(splat(t.row_terms[row + r]))); });
    }
  }

  // For sums that were made from zero.
  RP_INLINE void add_start(const GemmTask& t, size_t row) {
    Tile first;
    first.start(t, row);
    for_each_sum([&](int r, int v) RP_LAMBDA {
      using Wrapping = std::conditional_t<kArithmetic == Arithmetic::kFloat, F32, U32>;
      sums[r][v] = as<Sum>(as<Wrapping>(sums[r][v]) + as<Wrapping>(first.sums[r][v]));
    });
  }

  RP_INLINE static void prefetch_results(const GemmTask& t, size_t row) {
    constexpr int kLines = (kVectors * (kArithmetic == Arithmetic::kBytes ? kLanes : kVectorBytes) + 63) / 64;
    const auto prefetch = [row](const std::byte* address, size_t stride) RP_LAMBDA {
      address += row * stride;
      RP_UNROLL
      for (int i = 0; i < kRows * kLines; ++i) {
        __builtin_prefetch(address + i % kLines * 64, 1);
        if (i % kLines == kLines - 1) keep_running(address += stride);
      }
    };
    prefetch(t.output, t.output_stride);
    if (kArithmetic != Arithmetic::kBytes && t.addend != nullptr && t.addend != t.output)
      prefetch(t.addend, t.addend_stride);
  }

  RP_INLINE void finish(const GemmTask& t, size_t row) const {
    if constexpr (kArithmetic == Arithmetic::kBytes) {
      store_bytes(t, row);
    } else if constexpr (kArithmetic == Arithmetic::kShorts) {
      const size_t stride = t.output_stride;
      std::byte* output = t.output + row * stride;
      for_each_sum([&](int r, int v) RP_LAMBDA { store(output + r * stride + v * kVectorBytes, sums[r][v]); });
    } else {
      store_floats(t, row);
    }
  }

  RP_INLINE void store_floats(const GemmTask& t, size_t row) const {
    F32 values[kRows][kVectors];
    for_each_sum([&](int r, int v) RP_LAMBDA {
      if constexpr (kArithmetic == Arithmetic::kFloat) {
        values[r][v] = sums[r][v];
      } else {
        const F32 scale = load<F32>(t.scales + v * kLanes) * t.row_scales[row + r];
        values[r][v] = fma(to_float(sums[r][v]), scale, load<F32>(t.bias + v * kLanes));
        keep_in_register(values[r][v]);
      }
    });
    const size_t last_bytes = 4 * t.columns - (kVectors - 1) * kVectorBytes;
    const auto bytes = [last_bytes](int v) RP_LAMBDA { return v + 1 < kVectors ? kVectorBytes : last_bytes; };
    if (t.addend != nullptr) {
      const size_t stride = t.addend_stride;
      const std::byte* addend = t.addend + row * stride;
      for_each_sum([&](int r, int v) RP_LAMBDA {
        values[r][v] += load<F32>(addend + v * kVectorBytes, bytes(v));
        if (v + 1 == kVectors) addend += stride;
      });
    }
    if (kArithmetic == Arithmetic::kFloat && t.slopes != nullptr) {
      for_each_sum([&](int r, int v) RP_LAMBDA {
        values[r][v] = values[r][v] < 0 ? values[r][v] * load<F32>(t.slopes + v * kLanes) : values[r][v];
      });
    }
    const F32 low = splat(t.min);
    const F32 high = splat(t.max);
    const size_t stride = t.output_stride;
    std::byte* output = t.output + row * stride;
    for_each_sum([&](int r, int v) RP_LAMBDA {
      store(output + v * kVectorBytes, clamp(values[r][v], low, high), bytes(v));
      if (v + 1 == kVectors) output += stride;
    });
  }

  // Four vectors of sums make one of bytes, so narrow tiles pack several rows together.
  RP_INLINE void store_bytes(const GemmTask& t, size_t row) const {
    constexpr int kWidth = kVectors == 3 ? 4 : kVectors;
    constexpr int kRowsAtOnce = 4 / kWidth;
    F32 scales[kVectors];
    RP_UNROLL
    for (int v = 0; v < kVectors; ++v) scales[v] = load<F32>(t.scales + v * kLanes);
    const F32 zero_point = splat(t.bytes.zero_point);
    const U8 low = splat(t.bytes.min);
    const U8 high = splat(t.bytes.max);
    const size_t columns = t.columns;
    const size_t stride = t.output_stride;
    std::byte* output = t.output + row * stride;
    RP_UNROLL
    for (int first = 0; first < kRows; first += kRowsAtOnce) {
      const auto part = [&](int i) RP_LAMBDA {
        const int v = min(i % kWidth, kVectors - 1);
        return requantize(sums[min(first + i / kWidth, kRows - 1)][v], scales[v], zero_point);
      };
      const U8 bytes = clamp(pack_bytes(part(0), part(1), part(2), part(3)), low, high);
      RP_UNROLL
      for (int r = 0; r < kRowsAtOnce; ++r) {
        if (first + r >= kRows) break;
        store(output, part_of<kRowsAtOnce>(bytes, r), columns);
        output += stride;
      }
    }
  }
};

}  // namespace rp::cpu::RP_TIER
