#include "cpu/kernels/dot.h"

namespace rp::cpu::RP_TIER {
namespace {

constexpr int kBytePasses = 4 / kPackedRows;

template <Arithmetic kArithmetic>
struct Operands {
  using Sum = I32;
  static constexpr int kPasses = kBytePasses;
  RP_INLINE static I32 input(const std::byte* address) { return splat(load<int32_t>(address)); }
  RP_INLINE static I32 weights(const std::byte* address, int pass) {
    if constexpr (kPasses == 1) return load<I32>(address);
    return as<I32>(as<I16>(pass == 0 ? load<U16>(address) << 8 : load<U16>(address)) >> 8);
  }
};

template <>
struct Operands<Arithmetic::kFloat> {
  using Sum = F32;
  static constexpr int kPasses = 1;
  RP_INLINE static F32 input(const std::byte* address) { return splat(load<float>(address)); }
  RP_INLINE static F32 weights(const std::byte* address, int /*pass*/) { return load<F32>(address); }
};

template <Arithmetic kArithmetic, int kRows, int kVectors>
struct Tile {
  using Ops = Operands<kArithmetic>;
  using Sum = typename Ops::Sum;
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
    for_each_sum([&](int r, int v) RP_LAMBDA {
      sums[r][v] = kArithmetic == Arithmetic::kBytesToFloat ? Sum{} : load<Sum>(static_cast<const Sum*>(bias) + v);
    });
    if constexpr (kArithmetic == Arithmetic::kBytes) {
      if (t.row_terms == nullptr) return;
      for_each_sum([&](int r, int v)
                       RP_LAMBDA { sums[r][v] = as<I32>(as<U32>(sums[r][v]) + as<U32>(splat(t.row_terms[row + r]))); });
    }
  }

  RP_INLINE void multiply(const GemmTask& t, size_t row, const std::byte*& prefetch) {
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
        for (int pass = 0; pass < Ops::kPasses; ++pass) {
          Sum weights[kVectors];
          RP_UNROLL
          for (int v = 0; v < kVectors; ++v) weights[v] = Ops::weights(panel + v * kVectorBytes, pass);
          RP_UNROLL
          for (int r = 0; r < kRows; ++r) {
            const Sum input = Ops::input(rows[r] + k + 4 * pass);
            RP_UNROLL
            for (int v = 0; v < kVectors; ++v) sums[r][v] = add_products(sums[r][v], input, weights[v]);
          }
        }
        // A tile of one vector has no load to spare, and weights so few that they need no help.
        if constexpr (kVectors > 1) {
          __builtin_prefetch(prefetch, 0, 2);
          if constexpr (kVectors * kVectorBytes > 128) __builtin_prefetch(prefetch + 64, 0, 2);
          prefetch += prefetch_step;
        }
        panel += kVectors * kVectorBytes;
        k += 4 * Ops::kPasses;
      } while (k != end);
    } while (++run != t.runs + t.run_count);
  }

  RP_INLINE void finish_floats(const GemmTask& t, size_t row) const {
    F32 values[kRows][kVectors];
    for_each_sum([&](int r, int v) RP_LAMBDA {
      if constexpr (kArithmetic == Arithmetic::kFloat) {
        values[r][v] = sums[r][v];
      } else {
        const I32 centered = sums[r][v] + load<I32>(t.integer_bias + v * kLanes) * t.row_terms[row + r];
        const F32 scale = load<F32>(t.scales + v * kLanes) * t.row_scales[row + r];
        values[r][v] = fma(to_float(centered), scale, load<F32>(t.bias + v * kLanes));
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

// Full tiles, then smaller ones for the rows that are left.
template <Arithmetic kArithmetic, int kRows, int kVectors>
[[gnu::noinline]] void multiply_rows(const GemmTask& task, size_t row, const std::byte* prefetch) {
  for (; row + kRows <= task.row_count; row += kRows) {
    Tile<kArithmetic, kRows, kVectors> tile;
    tile.start(afresh(task), row);
    tile.pin();
    tile.multiply(afresh(task), row, prefetch);
    tile.pin();
    if constexpr (kArithmetic == Arithmetic::kBytes) {
      tile.store_bytes(afresh(task), row);
    } else {
      tile.finish_floats(afresh(task), row);
    }
  }
  if constexpr (kRows > 1) {
    if (row < task.row_count) multiply_rows<kArithmetic, (kRows > 4 ? 4 : kRows / 2), kVectors>(task, row, prefetch);
  }
}

template <Arithmetic kArithmetic, int kRows, int kVectors>
constexpr GemmKernel tile() {
  return {kRows, [](const GemmTask& task) { multiply_rows<kArithmetic, kRows, kVectors>(task, 0, task.prefetch); }};
}

constexpr I32 kMasks[] = {~I32{}, I32{}};

// A widened element's high byte is zero, so it sums as two bytes.
void sum_rows(const GemmTask& t, size_t depth, int32_t factor, int32_t* sums) {
  for_each_vector(t.row_count, [&](size_t first, size_t rows) RP_LAMBDA {
    I32 totals[kLanes] = {};
    for (const DepthRun* run = t.runs; run != t.runs + t.run_count; ++run) {
      for_each_vector<kVectorBytes>(depth * kBytePasses, [&](size_t i, size_t count) RP_LAMBDA {
        const U8 wanted =
            kBytePasses == 1 ? ~U8{} : load<U8>(reinterpret_cast<const std::byte*>(kMasks) + kVectorBytes - count);
        RP_UNROLL
        for (size_t r = 0; r < kLanes; ++r) {
          if (r >= rows) break;
          const std::byte* bytes = t.rows[first + r] + run->offset + i;
          totals[r] = add_bytes(totals[r], kBytePasses == 1 ? load<U8>(bytes, count) : load<U8>(bytes) & wanted);
        }
      });
    }
    store(sums + first, sum_each(totals) * factor, 4 * rows);
  });
}

void widen_inputs(const std::byte* from, size_t count, std::byte* to) {
  for_each_vector<2 * kLanes>(count, [&](size_t i, size_t n) RP_LAMBDA {
    store(to + 2 * i, __builtin_convertvector(load<HalfU8>(from + i, n), U16), 2 * n);
  });
}

int32_t sum_weights(const std::byte* weights, size_t count) {
  I32 sum{};
  int32_t excess = 0;
  for_each_vector<kVectorBytes>(count, [&](size_t i, size_t n) RP_LAMBDA {
    sum = add_bytes(sum, load<U8>(weights + i, n) ^ 0x80);
    excess += 128 * kVectorBytes;
  });
  return sum_of(sum) - excess;
}

RP_INLINE void transpose_square(const std::byte* from, size_t from_stride, std::byte* to, size_t to_stride, size_t rows,
                                size_t columns) {
  F32 square[kLanes];
  RP_UNROLL
  for (size_t r = 0; r < kLanes; ++r) square[r] = r < rows ? load<F32>(from + r * from_stride, 4 * columns) : F32{};
  RP_UNROLL
  for (int round = 1; round < kLanes; round *= 2) {
    F32 zipped[kLanes];
    RP_UNROLL
    for (int r = 0; r < kLanes / 2; ++r) zip(square[r], square[r + kLanes / 2], zipped[2 * r], zipped[2 * r + 1]);
    RP_UNROLL
    for (int r = 0; r < kLanes; ++r) square[r] = zipped[r];
  }
  RP_UNROLL
  for (size_t c = 0; c < kLanes; ++c) {
    if (c < columns) store(to + c * to_stride, square[c], 4 * rows);
  }
}

void transpose(const std::byte* from, size_t from_stride, std::byte* to, size_t to_stride, size_t rows,
               size_t columns) {
  for (size_t r = 0; r < rows; r += kLanes) {
    for (size_t c = 0; c < columns; c += kLanes) {
      transpose_square(from + r * from_stride + 4 * c, from_stride, to + c * to_stride + 4 * r, to_stride,
                       min<size_t>(rows - r, kLanes), min<size_t>(columns - c, kLanes));
    }
  }
}

}  // namespace

using enum Arithmetic;

// A tile's sums, one row of weights and one input must fit in the registers, with one more for an integer product that
// isn't fused. No tile has more than 8 rows, whose addresses already take half of x86's general registers.
constinit const GemmKernels kGemmKernels{
    .by_width =
        {
#if defined(RP_TIER_avx512)
            {tile<kFloat, 8, 1>(), tile<kFloat, 8, 2>(), tile<kFloat, 8, 3>(), tile<kFloat, 6, 4>()},
            {tile<kBytes, 8, 1>(), tile<kBytes, 8, 2>(), tile<kBytes, 8, 3>(), tile<kBytes, 6, 4>()},
            {tile<kBytesToFloat, 8, 1>(), tile<kBytesToFloat, 8, 2>(), tile<kBytesToFloat, 8, 3>(),
             tile<kBytesToFloat, 6, 4>()},
#elif defined(RP_TIER_avx2)
            {tile<kFloat, 8, 1>(), tile<kFloat, 6, 2>(), tile<kFloat, 4, 3>()},
            {tile<kBytes, 8, 1>(), tile<kBytes, 6, 2>()},
            {tile<kBytesToFloat, 8, 1>(), tile<kBytesToFloat, 6, 2>()},
#else
            {tile<kFloat, 4, 1>(), tile<kFloat, 4, 2>()},
            {tile<kBytes, 4, 1>(), tile<kBytes, 4, 2>()},
            {tile<kBytesToFloat, 4, 1>(), tile<kBytesToFloat, 4, 2>()},
#endif
        },
    .sum_rows = &sum_rows,
    .widen_inputs = kBytePasses == 1 ? nullptr : &widen_inputs,
    .sum_weights = &sum_weights,
    .transpose = &transpose,
};

}  // namespace rp::cpu::RP_TIER
