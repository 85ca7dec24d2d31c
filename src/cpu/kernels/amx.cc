// Byte products on Intel's matrix unit. Tiles 0 to 3 hold the sums of 32 rows by 32 columns, 4 and 5 the inputs, and 6
// and 7 the weights. The instructions are in assembly, so that no compiler flag lets them appear anywhere else.
#include "cpu/kernels/gemm_tile.h"

#if defined(RP_TIER_avx512)

namespace rp::cpu::RP_TIER {
namespace {

constexpr size_t kTileRows = 16;
constexpr size_t kTileBytes = 64;

struct alignas(64) TileShapes {
  uint8_t palette = 1;
  uint8_t unused[15] = {};
  uint16_t row_bytes[16] = {64, 64, 64, 64, 64, 64, 64, 64};
  uint8_t rows[16] = {16, 16, 16, 16, 16, 16, 16, 16};
};
constexpr TileShapes kShapes;

template <int kTile>
RP_INLINE void load_tile(const std::byte* address, size_t stride) {
  __asm__ volatile("tileloadd (%0,%1,1), %%tmm%c2" : : "r"(address), "r"(stride), "i"(kTile) : "memory");
}
template <int kTile>
RP_INLINE void drain_tile(void* address, size_t stride) {
  __asm__ volatile("tilestored %%tmm%c2, (%0,%1,1)\n\ttilezero %%tmm%c2"
                   :
                   : "r"(address), "r"(stride), "i"(kTile)
                   : "memory");
}
template <int kSums>
RP_INLINE void multiply_tiles() {
  __asm__ volatile("tdpbusd %%tmm%c2, %%tmm%c1, %%tmm%c0" : : "i"(kSums), "i"(4 + kSums / 2), "i"(6 + kSums % 2));
}

// A depth that ends within a tile ends on one that overlaps the tile before, with zeros for what that has done.
void gather_rows(const GemmTask& t, std::byte* gathered) {
  const size_t stride = MatrixKernels::row_stride(t.depth_bytes);
  for (size_t row = 0; row < t.row_count; ++row) {
    std::byte* to = gathered + row * stride;
    for (const DepthRun* run = t.runs; run != t.runs + t.run_count; to += (run++)->bytes) {
      const std::byte* from = t.rows[row] + run->offset;
      for_each_vector<kVectorBytes>(
          run->bytes, [&](size_t i, size_t count) RP_LAMBDA { store(to + i, load<U8>(from + i, count), count); });
    }
  }
  const size_t rest = t.depth_bytes % kTileBytes;
  for (size_t row = 0; rest != 0 && row < t.row_count; ++row) {
    std::byte* end = gathered + row * stride + t.depth_bytes;
    store(end - rest, _mm512_maskz_loadu_epi8(~first_bits(kTileBytes - rest), end - kTileBytes));
  }
}

template <Arithmetic kArithmetic, int kRows, int kVectors>
RP_INLINE void finish_rows(const GemmTask& t, const I32 (*sums)[kVectors], size_t& done, size_t first, size_t rows) {
  for (; done + kRows <= rows; done += kRows) {
    Tile<kArithmetic, kRows, kVectors> tile;
    tile.for_each_sum([&](int r, int v) RP_LAMBDA { tile.sums[r][v] = sums[done + r][v]; });
    tile.add_start(t, first + done);
    tile.finish(t, first + done);
  }
}

template <Arithmetic kArithmetic, int kVectors>
void multiply(const GemmTask& t) {
  constexpr size_t kStepBytes = kVectors * kVectorBytes;
  const size_t stride = MatrixKernels::row_stride(t.depth_bytes);
  const std::byte* prefetch = t.prefetch;
  __asm__ volatile("ldtilecfg %0" : : "m"(kShapes));  // Which also zeroes the tiles.
  for (size_t row = 0; row < t.row_count; row += 2 * kTileRows) {
    const size_t rows = min(t.row_count - row, 2 * kTileRows);
    const std::byte* inputs = t.gathered + row * stride;
    for (size_t k = 0; k < t.depth_bytes; k += kTileBytes) {
      const std::byte* weights = t.panel + min(k, t.depth_bytes - kTileBytes) / 4 * kStepBytes;
      load_tile<4>(inputs + k, stride);
      load_tile<6>(weights, kStepBytes);
      multiply_tiles<0>();
      if constexpr (kVectors == 2) {
        load_tile<7>(weights + kVectorBytes, kStepBytes);
        multiply_tiles<1>();
      }
      if (rows > kTileRows) {
        load_tile<5>(inputs + kTileRows * stride + k, stride);
        multiply_tiles<2>();
        if constexpr (kVectors == 2) multiply_tiles<3>();
      }
      for (const std::byte* end = prefetch + kTileRows * t.prefetch_step; prefetch < end; prefetch += 64)
        __builtin_prefetch(prefetch, 0, 2);
    }
    I32 sums[2 * kTileRows][kVectors];
    drain_tile<0>(&sums[0][0], kStepBytes);
    if constexpr (kVectors == 2) drain_tile<1>(&sums[0][1], kStepBytes);
    if (rows > kTileRows) {
      drain_tile<2>(&sums[kTileRows][0], kStepBytes);
      if constexpr (kVectors == 2) drain_tile<3>(&sums[kTileRows][1], kStepBytes);
    }
    size_t done = 0;
    finish_rows<kArithmetic, 8, kVectors>(t, sums, done, row, rows);
    finish_rows<kArithmetic, 1, kVectors>(t, sums, done, row, rows);
  }
  __asm__ volatile("tilerelease");
}

template <Arithmetic kArithmetic, int kVectors>
constexpr GemmKernel tile() {
  return {2 * kTileRows, only_if(kKeepsGemmOf<kArithmetic>, &multiply<kArithmetic, kVectors>)};
}

}  // namespace

using enum Arithmetic;

constinit const MatrixKernels kAmxKernels{
    .by_width = {{}, {tile<kBytes, 1>(), tile<kBytes, 2>()}, {tile<kBytesToFloat, 1>(), tile<kBytesToFloat, 2>()}},
    .gather_rows = only_if(kKeepsAny<Part::kGemmU8, Part::kDynamicRange>, &gather_rows),
};

}  // namespace rp::cpu::RP_TIER

#endif
