#include "cpu/kernels/kernels.h"

namespace rp::cpu::RP_TIER {
namespace {

// `count` is the number of columns in each vector.
template <int kRows, int kVectors>
RP_INLINE void sum_scaled_rows(const UnpackedTask& t, int64_t row, int64_t column, size_t count) {
  F32 sums[kRows][kVectors] = {};
  const float* left = t.left + row * t.left_stride;
  for (int64_t k = 0; k < t.depth; ++k) {
    F32 factors[kVectors];
    RP_UNROLL
    for (int v = 0; v < kVectors; ++v)
      factors[v] = load<F32>(t.right + k * t.depth_stride + column + v * kLanes, 4 * count);
    RP_UNROLL
    for (int i = 0; i < kRows * kVectors; ++i) {
      F32& sum = sums[i / kVectors][i % kVectors];
      sum = fma(splat(left[i / kVectors * t.left_stride + k]), factors[i % kVectors], sum);
    }
  }
  RP_UNROLL
  for (int i = 0; i < kRows * kVectors; ++i) {
    store(t.output + (row + i / kVectors) * t.output_stride + column + i % kVectors * kLanes,
          clamp(sums[i / kVectors][i % kVectors], splat(t.min), splat(t.max)), 4 * count);
  }
}

template <int kRows, int kVectors>
RP_INLINE void multiply_by_rows(const UnpackedTask& t, int64_t row) {
  int64_t column = 0;
  for (; column + kVectors * kLanes <= t.columns; column += kVectors * kLanes)
    sum_scaled_rows<kRows, kVectors>(t, row, column, kLanes);
  for (; column < t.columns; column += kLanes)
    sum_scaled_rows<kRows, 1>(t, row, column, static_cast<size_t>(min<int64_t>(t.columns - column, kLanes)));
}

// Lane i is the dot product of `left` with column i, of `count`.
RP_INLINE F32 dot_columns(const UnpackedTask& t, const float* left, const float* right, int64_t count) {
  constexpr int kAtOnce = 4;
  F32 sums[kLanes];
  RP_UNROLL
  for (int first = 0; first < kLanes; first += kAtOnce) {
    F32* part = sums + first;
    const float* columns[kAtOnce];
    RP_UNROLL
    for (int i = 0; i < kAtOnce; ++i) {
      part[i] = F32{};
      columns[i] = right + min<int64_t>(first + i, count - 1) * t.column_stride;
    }
    if (first >= count) continue;
    for_each_vector(static_cast<size_t>(t.depth), [&](size_t k, size_t length) RP_LAMBDA {
      const F32 factor = load<F32>(left + k, 4 * length);
      RP_UNROLL
      for (int i = 0; i < kAtOnce; ++i) part[i] = fma(factor, load<F32>(columns[i] + k, 4 * length), part[i]);
    });
  }
  return sum_each(sums);
}

void multiply_by_columns(const UnpackedTask& t) {
  for (int64_t column = 0; column < t.columns; column += kLanes) {
    const auto count = min<int64_t>(t.columns - column, kLanes);
    for (int64_t row = 0; row < t.rows; ++row) {
      const F32 sums = dot_columns(t, t.left + row * t.left_stride, t.right + column * t.column_stride, count);
      store(t.output + row * t.output_stride + column, clamp(sums, splat(t.min), splat(t.max)),
            4 * static_cast<size_t>(count));
    }
  }
}

}  // namespace

void multiply_unpacked(const UnpackedTask& task) {
  UnpackedTask t = task;  // A copy that no store can alias.
  if (t.depth_stride == 1) {
    // One column fills no vector, but the rows that it meets may.
    if (t.columns == 1 && t.output_stride == 1) {
      t = {task.right, 0, task.left, 1, task.left_stride, task.output, 0, 1, task.depth, task.rows, task.min, task.max};
    }
    return multiply_by_columns(t);
  }
  int64_t row = 0;
  for (; row + 4 <= t.rows; row += 4) multiply_by_rows<4, 2>(t, row);
  for (; row < t.rows; ++row) multiply_by_rows<1, 4>(t, row);
}

}  // namespace rp::cpu::RP_TIER
