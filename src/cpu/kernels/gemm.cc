#include <utility>

#include "cpu/kernels/gemm_paired.h"
#include "cpu/kernels/gemm_slim.h"
#include "cpu/kernels/gemm_tile.h"

namespace rp::cpu::RP_TIER {
namespace {

// Full tiles, then smaller ones for the rows that are left.
template <Arithmetic kArithmetic, int kRows, int kVectors>
[[gnu::noinline]] void multiply_rows(const GemmTask& task, size_t row, const std::byte* prefetch) {
  for (; row + kRows <= task.row_count; row += kRows) {
    Tile<kArithmetic, kRows, kVectors> tile;
    if (kRows > 4 && afresh(task).prefetches_results) tile.prefetch_results(task, row);
    tile.start(afresh(task), row);
    tile.pin();
    add_panel<kArithmetic>(tile.sums, afresh(task), row, prefetch);
    tile.pin();
    tile.finish(afresh(task), row);
  }
  if constexpr (kRows > 1) {
    if (row < task.row_count) multiply_rows<kArithmetic, (kRows > 4 ? 4 : kRows / 2), kVectors>(task, row, prefetch);
  }
}

template <Arithmetic kArithmetic, int kRows, int kVectors>
constexpr GemmKernel tile() {
  if constexpr (kKeepsGemmOf<kArithmetic> && (kArithmetic != Arithmetic::kShorts || kHasByteWinograd)) {
    return {kRows, [](const GemmTask& task) { multiply_rows<kArithmetic, kRows, kVectors>(task, 0, task.prefetch); }};
  }
  return {};
}

template <Arithmetic kArithmetic, int kVectors>
void multiply_slim(const GemmTask& task) {
  for (size_t row = 0; row < task.row_count; ++row) {
    Tile<kArithmetic, 1, kVectors> tile;
    tile.start(task, row);
    add_slim_panel(tile.sums[0], task, row);
    tile.finish(task, row);
  }
}

template <Arithmetic kArithmetic, int kVectors>
constexpr GemmKernel slim_tile() {
  if constexpr (kHasSlimGemm<kArithmetic>) return {2, &multiply_slim<kArithmetic, kVectors>};
  return {};
}

template <Arithmetic kArithmetic, int kRows, int kHalves>
[[gnu::noinline]] void multiply_paired(const GemmTask& task, size_t row) {
  for (; row + kRows <= task.row_count; row += kRows) {
    Tile<kArithmetic, kRows, (kHalves + 1) / 2> tile;
    sum_paired_panel<kHalves>(tile.sums, afresh(task), row);
    tile.pin();
    tile.add_start(afresh(task), row);
    tile.finish(task, row);
  }
  if constexpr (kRows > 1) {
    if (row < task.row_count) multiply_paired<kArithmetic, (kRows > 3 ? 3 : 1), kHalves>(task, row);
  }
}

template <Arithmetic kArithmetic, int kHalves>
constexpr GemmKernel paired_tile() {
  if constexpr (kHasPairedGemm<kArithmetic>) {
    return {8, [](const GemmTask& task) { multiply_paired<kArithmetic, 8, kHalves>(task, 0); }};
  }
  return {};
}

template <Arithmetic kArithmetic, int... kRows>
constexpr GemmKernels tiles() {
  return []<int... kIndex>(std::integer_sequence<int, kIndex...>) {
    return GemmKernels{{tile<kArithmetic, kRows, kIndex + 1>()...},
                       {slim_tile<kArithmetic, 1>(), slim_tile<kArithmetic, 2>(), slim_tile<kArithmetic, 3>(),
                        slim_tile<kArithmetic, 4>()},
                       {paired_tile<kArithmetic, 1>(), paired_tile<kArithmetic, 2>(), paired_tile<kArithmetic, 3>()}};
  }
  (std::make_integer_sequence<int, sizeof...(kRows)>());
}

}  // namespace

// The rows of the tiles that are 1, 2, 3 and 4 vectors wide. No tile has more than 8, whose addresses already take half
// of x86's general registers.
#if defined(RP_NEON)
// The registers hold the sums, a vector of inputs for each row or pair of rows, and three vectors of weights.
#if !defined(__aarch64__)
#define RP_FLOAT_ROWS 4, 4
#define RP_BYTE_ROWS 4, 4
#elif defined(RP_TIER_i8mm)
#define RP_BYTE_ROWS 8, 8, 8
#elif defined(RP_TIER_dotprod)
#define RP_BYTE_ROWS 8, 8, 6, 5
#else
#define RP_FLOAT_ROWS 8, 8, 6, 5
#define RP_BYTE_ROWS 8, 8, 6
#endif
// Elsewhere they hold the sums, one step of weights and one input, with one more for a product that isn't fused.
#elif defined(RP_TIER_avx512)
#define RP_FLOAT_ROWS 8, 8, 8, 6
#define RP_BYTE_ROWS 8, 8, 8, 6
#elif defined(RP_TIER_avxvnni)
#define RP_BYTE_ROWS 8, 6, 4
#elif defined(RP_TIER_avx2)
#define RP_FLOAT_ROWS 8, 6, 4
#define RP_BYTE_ROWS 8, 6
#else
#define RP_FLOAT_ROWS 4, 4
#define RP_BYTE_ROWS 4, 4
#endif

#if !defined(RP_EXTENDS)
constinit const GemmKernels kFloatGemmKernels = tiles<Arithmetic::kFloat, RP_FLOAT_ROWS>();
#endif
constinit const GemmKernels kByteGemmKernels = tiles<Arithmetic::kBytes, RP_BYTE_ROWS>();
constinit const GemmKernels kDynamicGemmKernels = tiles<Arithmetic::kBytesToFloat, RP_BYTE_ROWS>();
constinit const GemmKernels kShortGemmKernels = tiles<Arithmetic::kShorts, RP_BYTE_ROWS>();

}  // namespace rp::cpu::RP_TIER
