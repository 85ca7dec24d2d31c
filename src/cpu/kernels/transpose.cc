#include "cpu/kernels/kernels.h"

namespace rp::cpu::RP_TIER {
namespace {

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

constinit const CopyKernels kCopyKernels{.transpose_words = &transpose};

}  // namespace rp::cpu::RP_TIER
