// Winograd's transforms of bytes, for 3 taps, at the points 0, 1, -1, then 2, -2 in a tile of 6, and infinity.
//
// All factors are whole, so the sums are exact. Along both axes an input grows at most 100-fold and a weight 49-fold,
// which 16 bits hold. Lanes are unsigned because the products' sums may wrap.
#include "cpu/kernels/dot.h"
#include "cpu/kernels/winograd_items.h"

namespace rp::cpu::RP_TIER {
namespace {

template <int kTile>
constexpr int kWholeOutputs = kTile == 1 ? 1 : kTile - 2;

template <int kTile>
RP_INLINE void evaluate_shorts(const U16* x, U16* points) {
  if constexpr (kTile == 1) {
    points[0] = x[0];
  } else if constexpr (kTile == 4) {
    points[0] = x[0] - x[2];
    points[1] = x[1] + x[2];
    points[2] = x[2] - x[1];
    points[3] = x[1] - x[3];
  } else {
    const U16 evens[] = {x[4] - (x[2] << 2), x[4] - x[2]};
    const U16 odds[] = {x[3] - (x[1] << 2), x[3] - x[1]};
    points[0] = ((x[0] - x[2]) << 2) + evens[1];
    points[1] = evens[0] + odds[0];
    points[2] = evens[0] - odds[0];
    points[3] = evens[1] + (odds[1] + odds[1]);
    points[4] = evens[1] - (odds[1] + odds[1]);
    points[5] = x[5] - x[3] - (odds[1] << 2);
  }
}

template <int kTile>
void bytes_to_points(const WinogradTask& task) {
  const U16 zero_point = task.zero_point + U16{};
  const auto evaluate = [&](const HalfU8* bytes, U16* points, size_t, size_t, size_t) RP_LAMBDA {
    U16 x[kTile];
    RP_UNROLL
    for (int i = 0; i < kTile; ++i) x[i] = widen_to_shorts(bytes[i]) - zero_point;
    evaluate_shorts<kTile>(x, points);
  };
  transform_items<HalfU8, U16, kTile, kTile>(task, evaluate);
}

template <int kTile>
void shorts_to_points(const WinogradTask& task) {
  transform_items<U16, U16, kTile, kTile>(
      task, [](const U16* x, U16* points, size_t, size_t, size_t) RP_LAMBDA { evaluate_shorts<kTile>(x, points); });
}

// In a tile of 6, the points 1, -1 and infinity still lack a factor of 4, which 16 bits have no room for.
template <int kTile>
void filter_to_points(const WinogradTask& task) {
  transform_items<U16, U16, 3, kTile>(task, [](const U16* w, U16* points, size_t, size_t, size_t) RP_LAMBDA {
    constexpr uint16_t kEndFactor = kTile == 4 ? 2 : 6;
    const U16 ends = w[0] + w[2];
    points[0] = w[0] * kEndFactor;
    points[1] = kTile == 4 ? ends + w[1] : -ends - w[1];
    points[2] = kTile == 4 ? ends - w[1] : w[1] - ends;
    if constexpr (kTile == 6) {
      points[3] = w[0] + (w[2] << 2) + (w[1] << 1);
      points[4] = w[0] + (w[2] << 2) - (w[1] << 1);
    }
    points[kTile - 1] = w[2] * kEndFactor;
  });
}

template <int kTile>
RP_INLINE void interpolate_words(const U32* points, U32* sums) {
  if constexpr (kTile == 1) {
    sums[0] = points[0];
  } else if constexpr (kTile == 4) {
    sums[0] = points[0] + points[1] + points[2];
    sums[1] = points[1] - points[2] - points[3];
  } else {
    const U32 evens[] = {points[1] + points[2], points[3] + points[4]};
    const U32 odds[] = {points[1] - points[2], points[3] - points[4]};
    sums[0] = points[0] + (evens[0] << 2) + evens[1];
    sums[1] = (odds[0] << 2) + odds[1] + odds[1];
    sums[2] = (evens[0] + evens[1]) << 2;
    sums[3] = (odds[0] + odds[1] + odds[1] + points[5]) << 2;
  }
}

template <int kTile>
void words_from_points(const WinogradTask& task) {
  const auto interpolate = [](const U32* points, U32* sums, size_t, size_t, size_t)
                               RP_LAMBDA { interpolate_words<kTile>(points, sums); };
  transform_items<U32, U32, kTile, kWholeOutputs<kTile>>(task, interpolate);
}

// The gain is 1, 3 or 9 times a power of two. The odd part has an inverse modulo 2^32, so only the power costs bits.
template <int kTile>
void bytes_from_points(const WinogradTask& task) {
  constexpr int kOutputs = kWholeOutputs<kTile>;
  constexpr uint32_t kThird = 0xaaaaaaab;
  const int shift = __builtin_ctz(task.gain);
  const uint32_t inverse = (task.gain % 3 == 0 ? kThird : 1) * (task.gain % 9 == 0 ? kThird : 1);
  const F32 zero_point = splat(task.bytes.zero_point);
  const U8 low = splat(task.bytes.min);
  const U8 high = splat(task.bytes.max);
  const auto* biases = static_cast<const int32_t*>(task.bias);
  const float* scales = task.scales;
  transform_items<U32, NarrowU8, kTile, kOutputs>(
      task, [&](const U32* points, NarrowU8* outputs, size_t, size_t index, size_t) RP_LAMBDA {
        U32 sums[kOutputs];
        interpolate_words<kTile>(points, sums);
        const I32 bias = load<I32>(biases + index);
        const F32 scale = load<F32>(scales + index);
        const auto part = [&](int i) RP_LAMBDA {
          return requantize((as<I32>(sums[i % kOutputs] * inverse) >> shift) + bias, scale, zero_point);
        };
        const U8 bytes = clamp(pack_bytes(part(0), part(1), part(2), part(3)), low, high);
        RP_UNROLL
        for (int i = 0; i < kOutputs; ++i) outputs[i] = part_of<4>(bytes, i);
      });
}

void center_bytes(const std::byte* from, size_t count, uint8_t flip, uint16_t zero_point, std::byte* to) {
  for_each_vector<2 * kLanes>(count, [&](size_t i, size_t n) RP_LAMBDA {
    store(to + 2 * i, widen_to_shorts(load<HalfU8>(from + i, n) ^ flip) - zero_point, 2 * n);
  });
}

void sum_by_sign(const std::byte* from, size_t count, uint8_t flip, uint8_t zero_point, int32_t (&sums)[2]) {
  const U8 zero = splat(zero_point);
  I32 above{};
  I32 below{};
  size_t i = 0;
  for (; i + kVectorBytes <= count; i += kVectorBytes) {
    const U8 bytes = load<U8>(from + i) ^ flip;
    above = add_bytes(above, max(bytes, zero) - zero);
    below = add_bytes(below, zero - min(bytes, zero));
  }
  sums[0] = sum_of(above);
  sums[1] = sum_of(below);
  for (; i < count; ++i) {
    const int32_t value = (static_cast<uint8_t>(from[i]) ^ flip) - zero_point;
    sums[value < 0] += value < 0 ? -value : value;
  }
}

// The first weight of each column, and then the second.
void unzip_weights(std::byte* panel, size_t bytes) {
  for (size_t i = 0; i < bytes; i += kVectorBytes) store(panel + i, load_factors<I32>(panel + i));
}

template <int kTile, uint32_t kGain>
constexpr WinogradAxis byte_axis() {
  WinogradAxis axis{kTile, kWholeOutputs<kTile>};
  if constexpr (kHasByteWinograd) {
    axis.start_to_points = &bytes_to_points<kTile>;
    axis.to_points = &shorts_to_points<kTile>;
    axis.finish_from_points = &bytes_from_points<kTile>;
    if constexpr (kTile == 1) {
      axis.filter_to_points = axis.to_points;
    } else {
      axis.from_points = &words_from_points<kTile>;
      axis.filter_to_points = &filter_to_points<kTile>;
    }
  }
  axis.gain = kGain;
  return axis;
}

constexpr WinogradAxis kByteAxes[] = {byte_axis<1, 1>(), byte_axis<4, 2>(), byte_axis<6, 24>()};

}  // namespace

constinit const ByteWinogradKernels kByteWinogradKernels{
    .axes = kByteAxes,
    .center = only_if(kHasByteWinograd, &center_bytes),
    .sum_by_sign = only_if(kHasByteWinograd, &sum_by_sign),
    .arrange_weights = only_if(kHasByteWinograd && kUnzipsFactors, &unzip_weights),
};

}  // namespace rp::cpu::RP_TIER
