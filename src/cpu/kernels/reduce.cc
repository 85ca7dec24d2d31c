#include "cpu/kernels/math.h"

namespace rp::cpu::RP_TIER {
namespace {

enum class Fold : uint8_t { kSum, kMax, kMin };

template <Fold kFold, class V>
RP_INLINE V fold(V total, V value) {
  if constexpr (kFold == Fold::kSum) return total + value;
  return kFold == Fold::kMax ? max(value, total) : min(value, total);
}

// Calls `visit(address)` for each cell of the grid.
template <class Visitor>
RP_INLINE void for_each_cell(const PoolTask& t, const std::byte* corner, Visitor visit) {
  for (size_t row = 0; row < t.rows; ++row) {
    const std::byte* cell = corner + row * t.row_stride;
    for (size_t column = 0; column < t.columns; ++column, cell += t.column_stride) visit(cell);
  }
}

// Calls `visit(input, output, channel, count)` for each run of up to 4 * kLanes channels of each pixel.
template <class Visitor>
RP_INLINE void for_each_block(const PoolTask& t, Visitor visit) {
  for (size_t pixel = 0; pixel < t.pixels; ++pixel) {
    for_each_vector<4 * kLanes>(t.channels, [&](size_t channel, size_t count) RP_LAMBDA {
      visit(t.input + pixel * t.pixel_stride, t.output + pixel * t.output_stride, channel, count);
    });
  }
}

// Calls `visit(part, offset, bytes)` for each vector of floats among `count`.
template <class Visitor>
RP_INLINE void for_each_part(size_t count, Visitor visit) {
  RP_UNROLL
  for (size_t part = 0; part < 4; ++part) {
    if (part * kLanes < count) visit(part, part * kVectorBytes, 4 * min<size_t>(count - part * kLanes, kLanes));
  }
}

template <Fold kFold>
void pool_floats(const PoolTask& task) {
  const PoolTask t = task;  // A copy that no store can alias.
  for_each_block(t, [&](const std::byte* input, std::byte* output, size_t channel, size_t count) RP_LAMBDA {
    const F32 first = splat(kFold == Fold::kSum ? 0.0F : kFold == Fold::kMax ? -kInfinity : kInfinity);
    F32 totals[4] = {first, first, first, first};
    for_each_cell(t, input + 4 * channel, [&](const std::byte* cell) RP_LAMBDA {
      for_each_part(count, [&](size_t part, size_t offset, size_t bytes) RP_LAMBDA {
        totals[part] = fold<kFold>(totals[part], load<F32>(cell + offset, bytes));
      });
    });
    for_each_part(count, [&](size_t part, size_t offset, size_t bytes) RP_LAMBDA {
      const F32 result = kFold == Fold::kSum ? totals[part] * t.scale : totals[part];
      store(output + 4 * channel + offset, clamp(result, splat(t.min), splat(t.max)), bytes);
    });
  });
}

// The lanes past `count` hold anything.
RP_INLINE U8 load_cell(const PoolTask& t, const std::byte* cell, size_t count) {
  return count == kVectorBytes || t.input_end - cell >= kVectorBytes ? load<U8>(cell) : load<U8>(cell, count);
}

template <Fold kFold>
void pick_bytes(const PoolTask& task) {
  const PoolTask t = task;
  for_each_block(t, [&](const std::byte* input, std::byte* output, size_t channel, size_t count) RP_LAMBDA {
    U8 best = kFold == Fold::kMax ? U8{} : ~U8{};
    for_each_cell(t, input + channel,
                  [&](const std::byte* cell) RP_LAMBDA { best = fold<kFold>(best, load_cell(t, cell, count)); });
    store(output + channel, clamp(best, splat(static_cast<uint8_t>(t.min)), splat(static_cast<uint8_t>(t.max))), count);
  });
}

template <bool kToFloats>
void sum_bytes(const PoolTask& task) {
  const PoolTask t = task;
  for_each_block(t, [&](const std::byte* input, std::byte* output, size_t channel, size_t count) RP_LAMBDA {
    U16 even{};
    U16 odd{};
    for_each_cell(t, input + channel, [&](const std::byte* cell) RP_LAMBDA {
      const auto pairs = as<U16>(load_cell(t, cell, count));
      even += pairs;
      odd += pairs >> 8;
    });
    even -= odd << 8;
    // Lane i of part j is channel 4i + j.
    const U32 sums[4] = {as<U32>(even) & 0xffffU, as<U32>(odd) & 0xffffU, as<U32>(even) >> 16, as<U32>(odd) >> 16};
    F32 results[4];
    RP_UNROLL
    for (int j = 0; j < 4; ++j) {
      results[j] = clamp(fma(to_float(as<I32>(sums[j])), splat(t.scale), splat(t.offset)), splat(t.min), splat(t.max));
    }
    if constexpr (kToFloats) {
      F32 pairs[4];
      zip(results[0], results[2], pairs[0], pairs[1]);
      zip(results[1], results[3], pairs[2], pairs[3]);
      zip(pairs[0], pairs[2], results[0], results[1]);
      zip(pairs[1], pairs[3], results[2], results[3]);
      for_each_part(count, [&](size_t part, size_t offset, size_t bytes)
                               RP_LAMBDA { store(output + 4 * channel + offset, results[part], bytes); });
    } else {
      U32 bytes{};
      RP_UNROLL
      for (int j = 0; j < 4; ++j) {
        bytes |= as<U32>(to_int(results[j] + with_sign_of(splat(t.nudge), results[j] - t.tie_origin))) << 8 * j;
      }
      store(output + channel, as<U8>(bytes), count);
    }
  });
}

RP_INLINE F32 between(F32 a, F32 b, F32 fraction) { return fma(b - a, fraction, a); }

// Each pixel overwrites what the one before wrote too much.
void stretch_line(const StretchTask& task) {
  const StretchTask t = task;
  float* output = t.output;
  for (const StretchTask::Sample* x = t.samples; x != t.samples + t.pixels; ++x, output += t.channels) {
    const float* left = t.line + x->left;
    const float* right = t.line + x->right;
    const F32 fraction = splat(x->fraction);
    size_t c = 0;
    do {
      store(output + c, between(load<F32>(left + c), load<F32>(right + c), fraction));
    } while ((c += kLanes) < t.channels);
  }
}

void blend_floats(const float* top, const float* bottom, float fraction, size_t count, std::byte* output) {
  for_each_vector(count, [&](size_t i, size_t n) RP_LAMBDA {
    store(output + 4 * i, between(load<F32>(top + i), load<F32>(bottom + i), splat(fraction)), 4 * n);
  });
}

void blend_to_bytes(const float* top, const float* bottom, float fraction, size_t count, std::byte* output) {
  for_each_vector<kVectorBytes>(count, [&](size_t i, size_t n) RP_LAMBDA {
    const auto part = [&](size_t at) RP_LAMBDA {
      return to_int(between(load<F32>(top + at), load<F32>(bottom + at), splat(fraction)));
    };
    store(output + i, pack_bytes(part(i), part(i + kLanes), part(i + 2 * kLanes), part(i + 3 * kLanes)), n);
  });
}

RP_INLINE I32 lane_indices() {
  I32 index;
  RP_UNROLL
  for (int lane = 0; lane < kLanes; ++lane) index[lane] = lane;
  return index;
}

// Lanes past `count` hold `filler`.
RP_INLINE F32 first_lanes(F32 value, size_t count, float filler) {
  return count == kLanes ? value : lane_indices() < static_cast<int32_t>(count) ? value : splat(filler);
}

// So short that handling its elements one by one costs less than folding a vector.
constexpr size_t kShortRow = 6;

// Few rows are padded with zeros, so that a row's sum doesn't depend on how many come with it.
void sum_float_rows(const float* input, size_t rows, size_t length, float scale, float* sums) {
  if (length <= kShortRow) {
    for (size_t r = 0; r < rows; ++r, input += length) {
      float total = input[0];
      for (size_t i = 1; i < length; ++i) total += input[i];
      sums[r] = total * scale;
    }
    return;
  }
  for (size_t first = 0; first < rows; first += kLanes) {
    const size_t batch = min<size_t>(rows - first, kLanes);
    F32 totals[kLanes] = {};
    for (size_t r = 0; r < batch; ++r, input += length) {
      F32 parts[4] = {};
      for_each_vector<4 * kLanes>(length, [&](size_t i, size_t count) RP_LAMBDA {
        for_each_part(count, [&](size_t part, size_t /*offset*/, size_t bytes)
                                 RP_LAMBDA { parts[part] += load<F32>(input + i + part * kLanes, bytes); });
      });
      totals[r] = (parts[0] + parts[1]) + (parts[2] + parts[3]);
    }
    store(sums + first, sum_each(totals) * scale, 4 * batch);
  }
}

void sum_byte_rows(const std::byte* input, size_t rows, size_t length, float scale, float offset, std::byte* sums) {
  const std::byte* end = input + rows * length;
  for (size_t first = 0; first < rows; first += kLanes) {
    const size_t batch = min<size_t>(rows - first, kLanes);
    I32 totals[kLanes] = {};
    for (size_t r = 0; r < batch; ++r, input += length) {
      I32 total{};
      for_each_vector<kVectorBytes>(length, [&](size_t i, size_t count) RP_LAMBDA {
        const bool room = count == kVectorBytes || end - input - static_cast<ptrdiff_t>(i) >= kVectorBytes;
        total = add_bytes(total, room ? load<U8>(input + i) & first_bytes(count) : load<U8>(input + i, count));
      });
      totals[r] = total;
    }
    const I32 result =
        to_int(clamp(fma(to_float(sum_each(totals)), splat(scale), splat(offset)), F32{}, splat(255.0F)));
    store(sums + first, part_of<4>(pack_bytes(result, result, result, result), 0), batch);
  }
}

// Lane r is the largest `measure(values, r, index)` of row r.
template <class Measure>
RP_INLINE F32 largest_of_rows(const float* input, size_t rows, size_t length, float sign, Measure measure) {
  F32 partials[kLanes] = {};
  for (size_t r = 0; r < rows; ++r) {
    F32 peak = splat(-kInfinity);
    for_each_vector(length, [&](size_t i, size_t count) RP_LAMBDA {
      const F32 values = load<F32>(input + r * length + i, 4 * count) * sign;
      peak = max(measure(first_lanes(values, count, -kInfinity), r, i), peak);
    });
    partials[r] = peak;
  }
  return fold_each(partials, [](F32 a, F32 b) { return max(a, b); });
}

[[gnu::noinline]] F32 peaks_of_rows(const float* input, size_t rows, size_t length, float sign) {
  return largest_of_rows(input, rows, length, sign,
                         [](F32 values, size_t /*r*/, size_t /*i*/) RP_LAMBDA { return values; });
}

void max_float_rows(const float* input, size_t rows, size_t length, float sign, float* peaks) {
  for (size_t first = 0; first < rows; first += kLanes) {
    const size_t batch = min<size_t>(rows - first, kLanes);
    store(peaks + first, peaks_of_rows(input + first * length, batch, length, sign) * sign, 4 * batch);
  }
}

void max_byte_rows(const std::byte* input, size_t rows, size_t length, float sign, std::byte* peaks) {
  const std::byte* end = input + rows * length;
  const uint8_t flip = sign < 0 ? 0xff : 0;
  for (size_t first = 0; first < rows; first += kLanes) {
    const size_t batch = min<size_t>(rows - first, kLanes);
    U8 partials[kLanes] = {};
    for (size_t r = 0; r < batch; ++r, input += length) {
      U8 peak{};
      for_each_vector<kVectorBytes>(length, [&](size_t i, size_t count) RP_LAMBDA {
        const bool room = count == kVectorBytes || end - input - static_cast<ptrdiff_t>(i) >= kVectorBytes;
        peak = max(((room ? load<U8>(input + i) : load<U8>(input + i, count)) ^ flip) & first_bytes(count), peak);
      });
      partials[r] = peak;
    }
    U8 peak = fold_each(partials, [](U8 a, U8 b) { return max(a, b); });
    peak = max(peak, as<U8>(as<U32>(peak) >> 16));
    const auto result = as<I32>(as<U32>(max(peak, as<U8>(as<U32>(peak) >> 8)) ^ flip) & 0xffU);
    store(peaks + first, part_of<4>(pack_bytes(result, result, result, result), 0), batch);
  }
}

// Positions are counted in floats, downwards, so that both passes look for a maximum.
void find_peaks(const float* input, size_t rows, size_t length, float sign, int32_t* positions) {
  for (size_t first = 0; first < rows; first += kLanes) {
    const size_t batch = min<size_t>(rows - first, kLanes);
    const float* start = input + first * length;
    const F32 peaks = peaks_of_rows(start, batch, length, sign);
    const F32 places = largest_of_rows(start, batch, length, sign, [&](F32 values, size_t r, size_t i) RP_LAMBDA {
      return values == peaks[r] ? to_float(-lane_indices()) - static_cast<float>(static_cast<int32_t>(i))
                                : splat(-kInfinity);
    });
    store(positions + first, __builtin_convertvector(peaks == -kInfinity ? F32{} : -places, I32), 4 * batch);
  }
}

void find_column_peaks(const float* input, size_t columns, size_t length, size_t stride, float sign,
                       int32_t* positions) {
  for_each_vector(columns, [&](size_t column, size_t count) RP_LAMBDA {
    F32 peak = splat(-kInfinity);
    I32 position{};
    I32 next{};
    for (size_t i = 0; i < length; ++i, next += 1) {
      const F32 values = load<F32>(input + i * stride + column, 4 * count) * sign;
      position = max(position, next & (values > peak));
      peak = max(values, peak);
    }
    store(positions + column, position, 4 * count);
  });
}

void range_of_row(const float* row, size_t length, float& lowest, float& highest) {
  F32 lows[2] = {splat(kInfinity), splat(kInfinity)};
  F32 highs[2] = {splat(-kInfinity), splat(-kInfinity)};
  for_each_vector<4 * kLanes>(length, [&](size_t i, size_t count) RP_LAMBDA {
    for_each_part(count, [&](size_t part, size_t /*offset*/, size_t bytes) RP_LAMBDA {
      const F32 value = first_lanes(load<F32>(row + i + part * kLanes, bytes), bytes / 4, row[0]);
      lows[part % 2] = min(value, lows[part % 2]);
      highs[part % 2] = max(value, highs[part % 2]);
    });
  });
  lowest = -max_of(-min(lows[0], lows[1]));
  highest = max_of(max(highs[0], highs[1]));
}

// Up to kLanes rows go through each pass together, and share the work across lanes. A row's last vector stays out of
// memory until the end: loading next to a partial store stalls.
void softmax_batch(const float* input, size_t rows, size_t length, float beta, bool logarithm, float* output) {
  const size_t whole = (length - 1) / kLanes * kLanes;
  const size_t rest = length - whole;
  const float sign = beta < 0 ? -1.0F : 1.0F;
  F32 tails[kLanes];
  F32 partials[kLanes] = {};
  for (size_t r = 0; r < rows; ++r) {
    const float* row = input + r * length;
    tails[r] = load<F32>(row + whole, 4 * rest);
    F32 peak = first_lanes(tails[r] * sign, rest, -kInfinity);
    for (size_t i = 0; i < whole; i += kLanes) peak = max(load<F32>(row + i) * sign, peak);
    partials[r] = peak;
  }
  const F32 peaks = fold_each(partials, [](F32 a, F32 b) { return max(a, b); }) * sign;

  for (size_t r = 0; r < kLanes; ++r) partials[r] = splat(1.0F);
  for (size_t r = 0; r < rows; ++r) {
    const auto weigh = [&, peak = peaks[r]](F32& value) RP_LAMBDA {
      const F32 weight = quick_exp2((value - peak) * (beta * kLog2E));
      value = logarithm ? (value - peak) * beta : weight;
      return weight;
    };
    F32 total = first_lanes(weigh(tails[r]), rest, 0);
    for (size_t i = 0; i < whole; i += kLanes) {
      F32 value = load<F32>(input + r * length + i);
      total += weigh(value);
      store(output + r * length + i, value);
    }
    partials[r] = total;
  }
  const F32 totals = sum_each(partials);

  const F32 factors = logarithm ? splat(1.0F) : 1.0F / totals;
  const F32 offsets = logarithm ? -log(totals) : F32{};
  for (size_t r = 0; r < rows; ++r) {
    float* row = output + r * length;
    const F32 factor = splat(factors[r]);
    const F32 offset = splat(offsets[r]);
    for (size_t i = 0; i < whole; i += kLanes) store(row + i, fma(load<F32>(row + i), factor, offset));
    tails[r] = fma(tails[r], factor, offset);
  }
  for (size_t r = 0; r < rows; ++r) store(output + r * length + whole, tails[r], 4 * rest);
}

// Each lane has a row, which would leave most of a vector empty.
void softmax_across(const float* input, size_t rows, size_t length, float beta, bool logarithm, float* output) {
  constexpr size_t kBatch = 64;
  const float sign = beta < 0 ? -1.0F : 1.0F;
  float columns[kShortRow][kBatch] = {};
  for (size_t first = 0; first < rows; first += kBatch) {
    const size_t batch = min(rows - first, kBatch);
    for (size_t i = 0; i < length; ++i) {
      for (size_t r = 0; r < batch; ++r) columns[i][r] = input[(first + r) * length + i];
    }
    for (size_t r = 0; r < batch; r += kLanes) {
      F32 peak = splat(-kInfinity);
      for (size_t i = 0; i < length; ++i) peak = max(load<F32>(columns[i] + r) * sign, peak);
      F32 total{};
      for (size_t i = 0; i < length; ++i) {
        const F32 below = load<F32>(columns[i] + r) - peak * sign;
        const F32 weight = quick_exp2(below * (beta * kLog2E));
        store(columns[i] + r, logarithm ? below * beta : weight);
        total += weight;
      }
      const F32 factor = logarithm ? splat(1.0F) : 1.0F / total;
      const F32 offset = logarithm ? -log(total) : F32{};
      for (size_t i = 0; i < length; ++i) store(columns[i] + r, fma(load<F32>(columns[i] + r), factor, offset));
    }
    for (size_t i = 0; i < length; ++i) {
      for (size_t r = 0; r < batch; ++r) output[(first + r) * length + i] = columns[i][r];
    }
  }
}

// How many make a batch that stays in the L1 cache from pass to pass.
RP_INLINE size_t cached_rows(size_t length) { return clamp<size_t>(4096 / length, 1, kLanes); }

void softmax(const float* input, size_t rows, size_t length, float beta, bool logarithm, float* output) {
  if (length <= kShortRow) return softmax_across(input, rows, length, beta, logarithm, output);
  const size_t batch = cached_rows(length);
  for (size_t first = 0; first < rows; first += batch) {
    softmax_batch(input + first * length, min(batch, rows - first), length, beta, logarithm, output + first * length);
  }
}

// As in softmax_batch(), rows share the work across lanes.
void normalize_batch(const NormalizeTask& t, const float* input, size_t rows, float* output) {
  const auto mean_of = [&](auto measure) RP_LAMBDA {
    F32 totals[kLanes] = {};
    for (size_t r = 0; r < rows; ++r) {
      F32 parts[2] = {};
      for_each_vector(t.length, [&](size_t i, size_t count) RP_LAMBDA {
        const F32 part = parts[0] + first_lanes(measure(load<F32>(input + r * t.length + i, 4 * count), r), count, 0);
        parts[0] = parts[1];
        parts[1] = part;
      });
      totals[r] = parts[0] + parts[1];
    }
    return sum_each(totals) / static_cast<float>(t.length);
  };
  const F32 means = t.centers ? mean_of([](F32 x, size_t /*r*/) RP_LAMBDA { return x; }) : F32{};
  const F32 inverses =
      1.0F / sqrt(mean_of([&](F32 x, size_t r) RP_LAMBDA { return (x - means[r]) * (x - means[r]); }) + t.epsilon);
  for (size_t r = 0; r < rows; ++r, input += t.length, output += t.length) {
    const F32 mean = splat(means[r]);
    const F32 inverse = splat(inverses[r]);
    for_each_vector(t.length, [&](size_t i, size_t count) RP_LAMBDA {
      const F32 factor = t.factors != nullptr ? load<F32>(t.factors + i, 4 * count) * inverse : inverse;
      const F32 offset = t.offsets != nullptr ? load<F32>(t.offsets + i, 4 * count) : F32{};
      store(output + i, fma(load<F32>(input + i, 4 * count) - mean, factor, offset), 4 * count);
    });
  }
}

void normalize(const NormalizeTask& task) {
  const NormalizeTask t = task;
  const size_t batch = cached_rows(t.length);
  for (size_t first = 0; first < t.rows; first += batch)
    normalize_batch(t, t.input + first * t.length, min(batch, t.rows - first), t.output + first * t.length);
}

constexpr bool kKeepsFolds = kKeepsAny<Part::kPool, Part::kReduce>;
constexpr bool kKeepsMaxima = kKeepsAny<Part::kMaxPool, Part::kReduce>;
constexpr bool kKeepsFloats = kKeepsAny<Part::kFloat32, Part::kReduce>;

}  // namespace

constinit const ReduceKernels kReduceKernels{
    .sum_floats = only_if(kKeepsFloats, &pool_floats<Fold::kSum>),
    .max_floats = only_if(kKeepsMaxima && kKeepsFloats, &pool_floats<Fold::kMax>),
    .min_floats = only_if(kKeeps<Part::kReduce>, &pool_floats<Fold::kMin>),
    .sum_bytes = only_if(kKeepsFolds && kKeeps<Part::kUint8>, &sum_bytes<false>),
    .max_bytes = only_if(kKeepsMaxima && kKeeps<Part::kUint8>, &pick_bytes<Fold::kMax>),
    .min_bytes = only_if(kKeeps<Part::kReduce, Part::kUint8>, &pick_bytes<Fold::kMin>),
    .sum_bytes_to_floats = only_if(kKeeps<Part::kReduce, Part::kUint8>, &sum_bytes<true>),
    .stretch_line = only_if(kKeeps<Part::kResize>, &stretch_line),
    .blend_floats = only_if(kKeeps<Part::kResize>, &blend_floats),
    .blend_to_bytes = only_if(kKeeps<Part::kResize, Part::kUint8>, &blend_to_bytes),
    .sum_rows = only_if(kKeeps<Part::kReduce>, &sum_float_rows),
    .sum_byte_rows = only_if(kKeeps<Part::kReduce, Part::kUint8>, &sum_byte_rows),
    .max_rows = only_if(kKeeps<Part::kReduce>, &max_float_rows),
    .max_byte_rows = only_if(kKeeps<Part::kReduce, Part::kUint8>, &max_byte_rows),
    .find_peaks = only_if(kKeeps<Part::kReduce>, &find_peaks),
    .find_column_peaks = only_if(kKeeps<Part::kReduce>, &find_column_peaks),
    .range = only_if(kKeepsAny<Part::kReduce, Part::kDynamicRange>, &range_of_row),
    .softmax = only_if(kKeeps<Part::kSoftmax>, &softmax),
    .normalize = only_if(kKeeps<Part::kNormalization>, &normalize),
};

}  // namespace rp::cpu::RP_TIER
