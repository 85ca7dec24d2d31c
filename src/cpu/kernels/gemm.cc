#include "cpu/kernels/gemm_tile.h"

namespace rp::cpu::RP_TIER {
namespace {

// Full tiles, then smaller ones for the rows that are left.
template <Arithmetic kArithmetic, int kRows, int kVectors>
[[gnu::noinline]] void multiply_rows(const GemmTask& task, size_t row, const std::byte* prefetch) {
  for (; row + kRows <= task.row_count; row += kRows) {
    Tile<kArithmetic, kRows, kVectors> tile;
    tile.start(afresh(task), row);
    tile.pin();
    tile.multiply(afresh(task), row, prefetch);
    tile.pin();
    tile.finish(afresh(task), row);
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
  // A few lines on either side are walked at a time, so that the prefetchers can follow them.
  constexpr size_t kBand = 256;
  for (size_t band = 0; band < rows; band += kBand) {
    for (size_t c = 0; c < columns; c += kLanes) {
      for (size_t r = band; r < min(rows, band + kBand); r += kLanes) {
        transpose_square(from + r * from_stride + 4 * c, from_stride, to + c * to_stride + 4 * r, to_stride,
                         min<size_t>(rows - r, kLanes), min<size_t>(columns - c, kLanes));
      }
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
