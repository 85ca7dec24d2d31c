// The inner loop of a matrix product on Arm, which multiplies a vector by one lane of another. One load therefore
// fetches several steps of a row. Many of these cores run in order, so each vector of weights is loaded well before its
// use, and the instructions stay in the order that they have here.
#pragma once

#include <type_traits>

#include "cpu/kernels/dot.h"

namespace rp::cpu::RP_TIER {

template <class V>
RP_INLINE V take(const std::byte*& address) {
  V value = load<V>(address);
  address += sizeof value;
  keep_in_register(value);
  return value;
}

// Calls `use.operator()<index>(weights)` for the next kCount vectors of a panel.
template <class V, int kCount, int kAhead, class Use>
RP_INLINE void stream_weights(const std::byte*& panel, Use use) {
  V weights[kCount];
  unrolled<kCount + kAhead>([&]<int kIndex>() RP_LAMBDA {
    if constexpr (kIndex < kCount) weights[kIndex] = take<V>(panel);
    if constexpr (kIndex >= kAhead) use.template operator()<kIndex - kAhead>(weights[kIndex - kAhead]);
  });
}

// Steps whose inputs are 32 bits wide: a float, or four bytes.
template <int kSteps, class Sum, int kRows, int kVectors>
RP_INLINE void add_word_steps(Sum (&sums)[kRows][kVectors], const std::byte* (&rows)[kRows], const std::byte*& panel) {
  Sum inputs[kRows];
  RP_UNROLL
  for (int r = 0; r < kRows; ++r) {
    inputs[r] = kSteps == 4 ? load<Sum>(rows[r]) : as<Sum>(load_word(rows[r]));
    keep_in_register(inputs[r]);
    keep_running(rows[r] += 4 * kSteps);
  }
  if constexpr (std::is_same_v<Sum, I32>) {
    RP_UNROLL
    for (int r = 0; r < kRows; ++r) inputs[r] = as<I32>(as<U8>(inputs[r]) ^ kInputOffset);
  }
  stream_weights<Sum, kSteps * kVectors, 2>(panel, [&]<int kIndex>(Sum weights) RP_LAMBDA {
    RP_UNROLL
    for (int r = 0; r < kRows; ++r) add_by_lane<kIndex / kVectors>(sums[r][kIndex % kVectors], weights, inputs[r]);
  });
}

// The next 4, 8 or 16 bytes of each row.
template <int kBytes, int kRows>
RP_INLINE void take_shorts(const std::byte* (&rows)[kRows], I16 (&inputs)[kRows]) {
  RP_UNROLL
  for (int r = 0; r < kRows; ++r) {
    if constexpr (kBytes == 4) inputs[r] = as<I16>(load_word(rows[r]));
    if constexpr (kBytes == 8) inputs[r] = as<I16>(load_half_vector(rows[r]));
    if constexpr (kBytes == 16) inputs[r] = load<I16>(rows[r]);
    keep_running(rows[r] += kBytes);
  }
}

// Steps whose four inputs are widened to 16 bits.
template <int kSteps, int kRows, int kVectors>
RP_INLINE void add_wide_steps(I32 (&sums)[kRows][kVectors], const std::byte* (&rows)[kRows], const std::byte*& panel) {
  I16 inputs[kRows];
  take_shorts<8 * kSteps>(rows, inputs);
  stream_weights<U8, kSteps * kVectors, 1>(panel, [&]<int kIndex>(U8 weights) RP_LAMBDA {
    const I16 wide[] = {widen_signed<0>(weights), widen_signed<1>(weights)};
    unrolled<4>([&]<int kDepth>() RP_LAMBDA {
      RP_UNROLL
      for (int r = 0; r < kRows; ++r) {
        add_half_by_lane<kDepth % 2, kIndex / kVectors * 4 + kDepth>(sums[r][kIndex % kVectors], wide[kDepth / 2],
                                                                     inputs[r]);
      }
    });
  });
}

// Steps of two 16-bit inputs, whose weights are 16 bits wide too.
template <int kSteps, int kRows, int kVectors>
RP_INLINE void add_short_steps(I32 (&sums)[kRows][kVectors], const std::byte* (&rows)[kRows], const std::byte*& panel) {
  I16 inputs[kRows];
  take_shorts<4 * kSteps>(rows, inputs);
  stream_weights<I16, kSteps * kVectors, 2>(panel, [&]<int kIndex>(I16 weights) RP_LAMBDA {
    unrolled<2>([&]<int kHalf>() RP_LAMBDA {
      RP_UNROLL
      for (int r = 0; r < kRows; ++r) {
        add_half_by_lane<kHalf, kIndex / kVectors * 2 + kHalf>(sums[r][kIndex % kVectors], weights, inputs[r]);
      }
    });
  });
}

// Calls `add.operator()<steps>(rows, panel)` for all of the depth: kBlock steps at a time, and then singly.
template <int kRows, int kBlock, int kStepBytes, class Add>
RP_INLINE void walk_depth(const GemmTask& t, size_t row, const std::byte*& prefetch, Add add) {
  const std::byte* panel = t.panel;
  const size_t prefetch_step = kBlock * t.prefetch_step;
  const DepthRun* run = t.runs;
  do {
    const std::byte* rows[kRows];
    RP_UNROLL
    for (int r = 0; r < kRows; ++r) rows[r] = t.rows[row + r] + run->offset;
    for (size_t blocks = run->bytes / (kBlock * kStepBytes); blocks != 0; --blocks) {
      add.template operator()<kBlock>(rows, panel);
      __builtin_prefetch(prefetch, 0, 2);
      prefetch += prefetch_step;
    }
    for (size_t steps = run->bytes / kStepBytes % kBlock; steps != 0; --steps) add.template operator()<1>(rows, panel);
  } while (++run != t.runs + t.run_count);
}

#if defined(RP_TIER_i8mm)

// The instruction takes eight inputs of two rows and eight weights of two columns, and holds the four sums in a vector.
template <Arithmetic kArithmetic, int kRows, int kVectors>
RP_INLINE void add_panel(I32 (&sums)[kRows][kVectors], const GemmTask& t, size_t row, const std::byte*& prefetch) {
  constexpr int kPairs = (kRows + 1) / 2;
  I32 squares[kPairs][2 * kVectors];
  RP_UNROLL
  for (int i = 0; i < kPairs * kVectors; ++i) {
    const int r = i / kVectors * 2;
    const int v = i % kVectors;
    zip_halves(sums[r][v], sums[min(r + 1, kRows - 1)][v], squares[r / 2][2 * v], squares[r / 2][2 * v + 1]);
  }
  walk_depth<kRows, 2, 4>(t, row, prefetch, [&]<int kSteps>(auto& rows, const std::byte*& panel) RP_LAMBDA {
    const auto take_row = [&](int r) RP_LAMBDA {
      const int64_t inputs = kSteps == 2 ? load<int64_t>(rows[r]) : load<uint32_t>(rows[r]);
      keep_running(rows[r] += 4 * kSteps);
      return inputs;
    };
    I64 inputs[kPairs];
    RP_UNROLL
    for (int p = 0; p < kPairs; ++p) {
      inputs[p] = I64{take_row(2 * p), 2 * p + 1 < kRows ? take_row(2 * p + 1) : 0};
      keep_in_register(inputs[p]);
    }
    const auto add_columns = [&](int index, F32 weights) RP_LAMBDA {
      RP_UNROLL
      for (int p = 0; p < kPairs; ++p) add_matrix_product(squares[p][index], as<U8>(inputs[p]), as<U8>(weights));
    };
    stream_weights<F32, kSteps * kVectors, kSteps - 1>(panel, [&]<int kIndex>(F32 weights) RP_LAMBDA {
      if constexpr (kSteps == 2) {
        add_columns(kIndex, weights);
      } else {
        F32 low;
        F32 high;
        zip(weights, weights, low, high);
        add_columns(2 * kIndex, low);
        add_columns(2 * kIndex + 1, high);
      }
    });
  });
  RP_UNROLL
  for (int i = 0; i < kPairs * kVectors; ++i) {
    const int r = i / kVectors * 2;
    const int v = i % kVectors;
    I32 spare;
    zip_halves(squares[r / 2][2 * v], squares[r / 2][2 * v + 1], sums[r][v], r + 1 < kRows ? sums[r + 1][v] : spare);
  }
}

#else

template <Arithmetic kArithmetic, class Sum, int kRows, int kVectors>
RP_INLINE void add_panel(Sum (&sums)[kRows][kVectors], const GemmTask& t, size_t row, const std::byte*& prefetch) {
  if constexpr (std::is_same_v<Sum, F32> || kPackedRows == 4) {
    walk_depth<kRows, 4, 4>(t, row, prefetch, [&]<int kSteps>(auto& rows, const std::byte*& panel) RP_LAMBDA {
      add_word_steps<kSteps>(sums, rows, panel);
    });
  } else if constexpr (kArithmetic == Arithmetic::kShorts) {
    walk_depth<kRows, 4, 4>(t, row, prefetch, [&]<int kSteps>(auto& rows, const std::byte*& panel) RP_LAMBDA {
      add_short_steps<kSteps>(sums, rows, panel);
    });
  } else {
    walk_depth<kRows, 2, 8>(t, row, prefetch, [&]<int kSteps>(auto& rows, const std::byte*& panel) RP_LAMBDA {
      add_wide_steps<kSteps>(sums, rows, panel);
    });
  }
}

#endif

}  // namespace rp::cpu::RP_TIER
