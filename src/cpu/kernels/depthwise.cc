#include "cpu/kernels/dot.h"

namespace rp::cpu::RP_TIER {
namespace {

// Enough independent sums to hide the multiplier's latency.
constexpr int kPixels = 8;
static_assert(kPixels <= DepthwiseKernels::kSpareColumns);

// One vector of channels for kPixels neighbouring outputs. `kTaps` is 0 where the geometry is not known in advance.
// With `kChecked`, columns outside [first, end), counted from the tile's own first, are skipped.
template <class Sum, int kTaps, int kStride, bool kChecked>
struct Tile {
  Sum sums[kPixels];

  RP_INLINE void accumulate(const DepthwiseTask& t, ptrdiff_t column, size_t channel, size_t bytes) {
    const auto pixel_bytes = static_cast<ptrdiff_t>(4 * t.channels);
    const auto inside = [&](ptrdiff_t i) RP_LAMBDA { return !kChecked || static_cast<size_t>(column + i) < t.columns; };
    RP_UNROLL
    for (Sum& sum : sums) sum = load<Sum>(static_cast<const std::byte*>(t.bias) + 4 * channel);
    for (const DepthwiseTask::Line* line = t.lines; line != t.lines + t.line_count; ++line) {
      const std::byte* weights = line->weights + 4 * channel;
      const std::byte* input = line->input + 4 * channel;
      if constexpr (kTaps != 0) {
        Sum taps[kTaps];
        RP_UNROLL
        for (int tap = 0; tap < kTaps; ++tap) taps[tap] = load<Sum>(weights + tap * t.weight_stride);
        // Each column is loaded once, for all the outputs that it reaches.
        ptrdiff_t offset = column * pixel_bytes;
        RP_UNROLL
        for (int i = 0; i < (kPixels - 1) * kStride + kTaps; ++i, offset += pixel_bytes) {
          keep_running_sum(offset);
          if (!inside(i)) continue;
          Sum value = load<Sum>(input + offset);
          keep_in_register(value);
          RP_UNROLL
          for (int tap = 0; tap < kTaps; ++tap) {
            const int pixel = (i - tap) / kStride;
            if (i >= tap && (i - tap) % kStride == 0 && pixel < kPixels)
              sums[pixel] = add_products(sums[pixel], value, taps[tap]);
          }
        }
      } else {
        for (size_t tap = 0; tap < t.taps; ++tap) {
          const Sum weight = load<Sum>(weights + tap * t.weight_stride);
          RP_UNROLL
          for (int pixel = 0; pixel < kPixels; ++pixel) {
            const auto i = static_cast<ptrdiff_t>(pixel * t.stride + tap * t.dilation);
            if (inside(i))
              sums[pixel] = add_products(sums[pixel], load<Sum>(input + (column + i) * pixel_bytes, bytes), weight);
          }
        }
      }
    }
  }
};

template <int kTaps, int kStride, bool kChecked>
RP_INLINE void float_tile(const DepthwiseTask& t, ptrdiff_t column, size_t pixels, std::byte* output) {
  const F32 low = splat(t.min);
  const F32 high = splat(t.max);
  for (size_t next = 0; next < t.channels; next += kLanes) {
    // A tuned variant ends on a whole vector that overlaps the one before.
    const size_t channel = kTaps != 0 ? min(next, t.channels - kLanes) : next;
    const size_t bytes = kTaps != 0 ? kVectorBytes : 4 * min<size_t>(t.channels - channel, kLanes);
    Tile<F32, kTaps, kStride, kChecked> tile;
    tile.accumulate(t, column, channel, bytes);
    RP_UNROLL
    for (size_t pixel = 0; pixel < kPixels; ++pixel) {
      if (kChecked && pixel >= pixels) break;
      store(output + 4 * (pixel * t.channels + channel), clamp(tile.sums[pixel], low, high), bytes);
    }
  }
}

template <int kTaps, int kStride>
void convolve_floats(const DepthwiseTask& task) {
  const DepthwiseTask t = task;  // A copy that no store can alias.
  const auto span = static_cast<ptrdiff_t>((kPixels - 1) * t.stride + (t.taps - 1) * t.dilation + 1);
  for (size_t pixel = 0; pixel < t.pixels; pixel += kPixels) {
    const ptrdiff_t column = t.first_column + static_cast<ptrdiff_t>(pixel * t.stride);
    std::byte* output = t.output + 4 * pixel * t.channels;
    if (column >= 0 && column + span <= static_cast<ptrdiff_t>(t.columns) && pixel + kPixels <= t.pixels) {
      float_tile<kTaps, kStride, false>(t, column, kPixels, output);
    } else {
      float_tile<kTaps, kStride, true>(t, column, t.pixels - pixel, output);
    }
  }
}

// The packed lines hold their padding and have room to spare, so nothing is checked before the stores.
template <int kTaps, int kStride>
void convolve_bytes(const DepthwiseTask& task) {
  const DepthwiseTask t = task;
  const F32 zero_point = splat(t.bytes.zero_point);
  const U8 low = splat(t.bytes.min);
  const U8 high = splat(t.bytes.max);
  for (size_t first = 0; first < t.pixels; first += kPixels) {
    const size_t pixels = t.pixels - first;
    for (size_t channel = 0; channel < t.channels; channel += kLanes) {
      Tile<I32, kTaps, kStride, false> tile;
      tile.accumulate(t, t.first_column + static_cast<ptrdiff_t>(first * t.stride), channel, kVectorBytes);
      const F32 scale = load<F32>(t.scales + channel);
      const size_t count = min<size_t>(t.channels - channel, kLanes);
      std::byte* output = t.output + first * t.channels + channel;
      RP_UNROLL
      for (size_t four = 0; four < kPixels; four += 4) {
        const auto part = [&](size_t i) RP_LAMBDA { return requantize(tile.sums[four + i], scale, zero_point); };
        const U8 bytes = clamp(pack_bytes(part(0), part(1), part(2), part(3)), low, high);
        RP_UNROLL
        for (size_t i = 0; i < 4; ++i, output += t.channels) {
          if (four + i < pixels) store(output, part_of<4>(bytes, i), count);
        }
      }
    }
  }
}

void pack_lines(const std::byte* const* lines, size_t count, std::byte* packed) {
  const std::byte* sources[kPackedRows];
  RP_UNROLL
  for (int r = 0; r < kPackedRows; ++r) sources[r] = lines[r];
  for_each_vector<kVectorBytes>(count, [&](size_t i, size_t n) RP_LAMBDA {
    U8 rows[kPackedRows];
    RP_UNROLL
    for (int r = 0; r < kPackedRows; ++r) rows[r] = load<U8>(sources[r] + i, n);
    I32 parts[4];
    pack_rows(rows, parts);
    RP_UNROLL
    for (size_t part = 0; part < 4; ++part) {
      const size_t done = part * kLanes;
      if (done < n) store(packed + 4 * (i + done), parts[part], 4 * min<size_t>(n - done, kLanes));
    }
  });
}

template <int kTaps, int kStride>
constexpr DepthwiseKernels::Variant variant() {
  return {kTaps, kStride, &convolve_floats<kTaps, kStride>, &convolve_bytes<kTaps, kStride>};
}

}  // namespace

constinit const DepthwiseKernels kDepthwiseKernels{
    .variants = {variant<3, 1>(), variant<3, 2>(), variant<5, 1>(), variant<5, 2>(), variant<7, 1>(), variant<0, 0>()},
    .pack_lines = &pack_lines,
};

}  // namespace rp::cpu::RP_TIER
