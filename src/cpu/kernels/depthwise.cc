#include "cpu/kernels/dot.h"

namespace rp::cpu::RP_TIER {
namespace {

// Two vectors of channels at once halve the work on addresses, where there are the registers for it. With AVX2 they
// also make a whole cache line, which may be gone by the time that its other half is wanted.
template <int kTaps>
constexpr int kWidest = kRegisters == 32 || (kLanes == 8 && kTaps == 3) ? 2 : 1;

// Enough independent sums to hide the multiplier's latency.
template <int kTaps>
constexpr int kTilePixels = kRegisters == 32 ? 8 : 8 / kWidest<kTaps>;
static_assert(DepthwiseKernels::kSpareColumns == 8);

// Some vectors of channels for kPixels neighbouring outputs. `kTaps` is 0 where the geometry is not known in advance.
// With `kChecked`, columns outside the line are skipped.
template <class Sum, int kVectors, int kTaps, int kStride, bool kChecked>
struct Tile {
  static constexpr int kPixels = kTilePixels<kTaps>;
  Sum sums[kPixels][kVectors];

  template <class Visitor>
  RP_INLINE static void for_each_sum(Visitor visit) {
    RP_UNROLL
    for (int i = 0; i < kPixels * kVectors; ++i) visit(i / kVectors, i % kVectors);
  }

  RP_INLINE void accumulate(const DepthwiseTask& t, size_t lines, ptrdiff_t offset, size_t channel,
                            const std::byte* record, size_t bytes) {
    const std::byte* records[] = {record, record + (kVectors - 1) * t.record_bytes};
    for_each_sum([&](int pixel, int v) RP_LAMBDA { sums[pixel][v] = load<Sum>(records[v]); });
    for (const DepthwiseTask::Line* line = t.lines; line != t.lines + lines; ++line) {
      const std::byte* weights[] = {records[0] + line->weights, records[1] + line->weights};
      if constexpr (kTaps != 0) {
        add_known_line(t, line->input + 4 * channel, weights, offset);
      } else {
        add_any_line(t, line->input + 4 * channel, weights, offset, bytes);
      }
    }
    for_each_sum([&](int pixel, int v) RP_LAMBDA { keep_in_register(sums[pixel][v]); });
  }

  // Each column is loaded once, for all the outputs that it reaches.
  RP_INLINE void add_known_line(const DepthwiseTask& t, const std::byte* input, const std::byte* (&weights)[2],
                                ptrdiff_t offset) {
    Sum taps[kTaps][kVectors];
    RP_UNROLL
    for (int i = 0; i < kTaps * kVectors; ++i) {
      taps[i / kVectors][i % kVectors] = load_factors<Sum>(weights[i % kVectors] + i / kVectors * kVectorBytes);
    }
    const auto pixel_bytes = static_cast<ptrdiff_t>(t.input_stride);
    const size_t line_bytes = t.line_bytes;
    // Cores that run in order would wait for a value that is used at once.
    constexpr int kAhead = kMayRunInOrder && !kChecked && kTaps < 7 ? 1 : 0;
    constexpr int kColumns = (kPixels - 1) * kStride + kTaps;
    Sum values[kColumns][kVectors];
    RP_UNROLL
    for (int next = 0; next < kColumns + kAhead; ++next, offset += pixel_bytes) {
      keep_running(offset);
      if (kChecked && static_cast<size_t>(offset) >= line_bytes) continue;
      RP_UNROLL
      for (int v = 0; v < kVectors; ++v) {
        if (next < kColumns) {
          values[next][v] = load_factors<Sum>(input + offset + v * kVectorBytes);
          keep_in_register(values[next][v]);
        }
        const int i = next - kAhead;
        RP_UNROLL
        for (int tap = 0; tap < kTaps; ++tap) {
          const int pixel = (i - tap) / kStride;
          if (i < tap || (i - tap) % kStride != 0 || pixel >= kPixels) continue;
          sums[pixel][v] = add_products(sums[pixel][v], values[i][v], taps[tap][v]);
          if constexpr (kMayRunInOrder) keep_in_register(sums[pixel][v]);
        }
      }
    }
  }

  RP_INLINE void add_any_line(const DepthwiseTask& t, const std::byte* input, const std::byte* (&weights)[2],
                              ptrdiff_t first_offset, size_t bytes) {
    const auto pixel_bytes = static_cast<ptrdiff_t>(t.input_stride);
    const size_t line_bytes = t.line_bytes;
    for (size_t tap = 0; tap < t.taps; ++tap, first_offset += static_cast<ptrdiff_t>(t.dilation) * pixel_bytes) {
      ptrdiff_t offset = first_offset;
      for_each_sum([&](int pixel, int v) RP_LAMBDA {
        keep_running(offset);
        if (!kChecked || static_cast<size_t>(offset) < line_bytes) {
          const std::byte* values = input + offset + v * kVectorBytes;
          sums[pixel][v] = add_products(sums[pixel][v],
                                        std::is_same_v<Sum, F32> ? load<Sum>(values, bytes) : load_factors<Sum>(values),
                                        load_factors<Sum>(weights[v] + tap * kVectorBytes));
        }
        if (v + 1 == kVectors) offset += static_cast<ptrdiff_t>(t.stride) * pixel_bytes;
      });
    }
  }
};

RP_INLINE ptrdiff_t offset_of(const DepthwiseTask& t, size_t pixel) {
  return t.first_offset + static_cast<ptrdiff_t>(pixel * t.stride * t.input_stride);
}

RP_INLINE const std::byte* record_of(const DepthwiseTask& t, size_t channel) {
  return t.records + (channel + kLanes - 1) / kLanes * t.record_bytes;
}

template <int kVectors, int kTaps, int kStride, bool kChecked>
RP_INLINE void float_tile(const DepthwiseTask& task, size_t first, size_t channel, size_t bytes) {
  Tile<F32, kVectors, kTaps, kStride, kChecked> tile;
  tile.accumulate(afresh(task), task.line_count, offset_of(task, first), channel, record_of(task, channel), bytes);
  const DepthwiseTask& t = afresh(task);
  const F32 low = splat(t.min);
  const F32 high = splat(t.max);
  const size_t pixels = t.pixels - first;
  const size_t stride = t.output_stride;
  std::byte* output = t.output + first * stride + 4 * channel;
  tile.for_each_sum([&](int pixel, int v) RP_LAMBDA {
    if (kChecked && static_cast<size_t>(pixel) >= pixels) return;
    store(output + v * kVectorBytes, clamp(tile.sums[pixel][v], low, high), bytes);
    if (v + 1 == kVectors) keep_running(output += stride);
  });
}

template <int kTaps, int kStride>
void convolve_floats(const DepthwiseTask& t) {
  constexpr int kPixels = kTilePixels<kTaps>;
  const auto span = static_cast<ptrdiff_t>(((kPixels - 1) * t.stride + (t.taps - 1) * t.dilation) * t.input_stride);
  const size_t channels = t.channels;
  for (size_t first = 0; first < t.pixels; first += kPixels) {
    const ptrdiff_t offset = offset_of(t, first);
    size_t channel = 0;
    if (offset >= 0 && offset + span < static_cast<ptrdiff_t>(t.line_bytes) && first + kPixels <= t.pixels) {
      for (; channel + kWidest<kTaps> * kLanes <= channels; channel += kWidest<kTaps> * kLanes) {
        float_tile<kWidest<kTaps>, kTaps, kStride, false>(t, first, channel, kVectorBytes);
      }
    } else if constexpr (kWidest<kTaps> > 1) {
      for (; channel + kWidest<kTaps> * kLanes <= channels; channel += kWidest<kTaps> * kLanes) {
        float_tile<kWidest<kTaps>, kTaps, kStride, true>(t, first, channel, kVectorBytes);
      }
    }
    for (; channel < channels; channel += kLanes) {
      float_tile<1, kTaps, kStride, true>(t, first, kTaps != 0 ? min(channel, channels - kLanes) : channel,
                                          kTaps != 0 ? kVectorBytes : 4 * min<size_t>(channels - channel, kLanes));
    }
  }
}

// The packed lines hold their padding and have room to spare, so nothing is checked before the stores.
template <int kVectors, int kTaps, int kStride>
RP_INLINE void byte_tile(const DepthwiseTask& task, size_t first, size_t channel, size_t count) {
  constexpr int kPixels = kTilePixels<kTaps>;
  constexpr int kPixelsAtOnce = 4 / kVectors;
  Tile<I32, kVectors, kTaps, kStride, false> tile;
  const uint32_t* needed = task.lines_needed + channel / kLanes;
  const std::byte* record = record_of(task, channel);
  tile.accumulate(afresh(task), max(needed[0], needed[kVectors - 1]), offset_of(task, first), channel, record,
                  kVectorBytes);
  const DepthwiseTask& t = afresh(task);
  const F32 scales[] = {load<F32>(record + kVectorBytes),
                        load<F32>(record + (kVectors - 1) * t.record_bytes + kVectorBytes)};
  const F32 zero_point = splat(t.bytes.zero_point);
  const U8 low = splat(t.bytes.min);
  const U8 high = splat(t.bytes.max);
  const size_t pixels = t.pixels - first;
  const size_t stride = t.output_stride;
  std::byte* output = t.output + first * stride + channel;
  RP_UNROLL
  for (size_t pixel = 0; pixel < kPixels; pixel += kPixelsAtOnce) {
    const auto part = [&](int i) RP_LAMBDA {
      return requantize(tile.sums[pixel + i / kVectors][i % kVectors], scales[i % kVectors], zero_point);
    };
    const U8 bytes = clamp(pack_bytes(part(0), part(1), part(2), part(3)), low, high);
    RP_UNROLL
    for (size_t i = 0; i < kPixelsAtOnce; ++i) {
      if (pixel + i >= pixels) return;
      store(output, part_of<kPixelsAtOnce>(bytes, i), count);
      keep_running(output += stride);
    }
  }
}

template <int kTaps, int kStride>
void convolve_bytes(const DepthwiseTask& t) {
  constexpr int kPixels = kTilePixels<kTaps>;
  const size_t channels = t.channels;
  for (size_t first = 0; first < t.pixels; first += kPixels) {
    size_t channel = 0;
    for (; channel + kWidest<kTaps> * kLanes <= channels; channel += kWidest<kTaps> * kLanes) {
      byte_tile<kWidest<kTaps>, kTaps, kStride>(t, first, channel, kWidest<kTaps> * kLanes);
    }
    for (; channel < channels; channel += kLanes) {
      byte_tile<1, kTaps, kStride>(t, first, channel, min<size_t>(channels - channel, kLanes));
    }
  }
}

void pack_lines(const LinePackingTask& task) {
  const LinePackingTask t = task;  // A copy that no store can alias.
  const U8 padding = splat(t.padding);
  const std::byte* sources[kPackedRows];
  size_t masks[kPackedRows];  // Of the offset, so that a line of padding stays on its one vector.
  RP_UNROLL
  for (int r = 0; r < kPackedRows; ++r) {
    sources[r] = t.lines[r] != nullptr ? t.lines[r] : reinterpret_cast<const std::byte*>(&padding);
    masks[r] = t.lines[r] != nullptr ? SIZE_MAX : 0;
  }
  const bool gapless = t.channels == t.input_stride;
  const size_t length = gapless ? t.pixels * t.channels : t.channels;
  for (size_t pixel = 0; pixel < (gapless ? 1 : t.pixels); ++pixel) {
    std::byte* packed = t.packed + 4 * pixel * length;
    for_each_vector<kVectorBytes>(length, [&](size_t i, size_t n) RP_LAMBDA {
      U8 rows[kPackedRows];
      RP_UNROLL
      for (int r = 0; r < kPackedRows; ++r)
        rows[r] = load<U8>(sources[r] + ((pixel * t.input_stride + i) & masks[r]), n);
      I32 parts[4];
      pack_rows(rows, parts);
      RP_UNROLL
      for (size_t part = 0; part < 4; ++part) {
        const size_t done = part * kLanes;
        if (done < n) store(packed + 4 * (i + done), parts[part], 4 * min<size_t>(n - done, kLanes));
      }
    });
  }
}

#if defined(RP_TIER_portable)
constexpr int kMostTunedTaps = 3;  // The others would be a sixth of this tier's code.
#else
constexpr int kMostTunedTaps = 7;
#endif

template <bool kBytes, int kTaps, int kStride>
constexpr DepthwiseKernels::Variant variant() {
  // In float, the last variant also serves any window over few channels.
  constexpr bool kKeepsWindow =
      kKeeps<window_part(kTaps, kStride, 1)> || (kTaps == 0 && (!kBytes || kMostTunedTaps < 7));
  constexpr Part kPart = kBytes ? Part::kDepthwiseU8 : Part::kDepthwiseF32;
  if constexpr (kTaps > kMostTunedTaps) {
    return {};
  } else if constexpr (!kKeepsWindow || !kKeeps<kPart>) {
    return {kTaps, kStride, nullptr};
  } else if constexpr (kBytes) {
    return {kTaps, kStride, &convolve_bytes<kTaps, kStride>};
  } else {
    return {kTaps, kStride, &convolve_floats<kTaps, kStride>};
  }
}

template <bool kBytes>
constexpr DepthwiseKernels table() {
  return {{variant<kBytes, 3, 1>(), variant<kBytes, 3, 2>(), variant<kBytes, 5, 1>(), variant<kBytes, 5, 2>(),
           variant<kBytes, 7, 1>(), variant<kBytes, 0, 0>()},
          only_if(kBytes && kKeeps<Part::kDepthwiseU8>, &pack_lines)};
}

}  // namespace

#if !defined(RP_EXTENDS)
constinit const DepthwiseKernels kFloatDepthwiseKernels = table<false>();
#endif
constinit const DepthwiseKernels kByteDepthwiseKernels = table<true>();

}  // namespace rp::cpu::RP_TIER
