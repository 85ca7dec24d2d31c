// Winograd's transforms of floats.
#include "cpu/kernels/winograd_items.h"

namespace rp::cpu::RP_TIER {
namespace {

struct Polynomial {
  float coefficients[kLargestWinogradTile / 2] = {1};
  int degree = 0;
};

// The product of z - p * p over the pairs of a tile, but for pair `omitted`.
constexpr Polynomial pair_product(int tile, int omitted) {
  Polynomial product;
  for (int pair = 0; pair < tile / 2 - 1; ++pair) {
    if (pair == omitted) continue;
    const float square = kWinogradPairs[tile / 2][pair] * kWinogradPairs[tile / 2][pair];
    for (int k = ++product.degree; k >= 0; --k) {
      product.coefficients[k] = (k > 0 ? product.coefficients[k - 1] : 0) - square * product.coefficients[k];
    }
  }
  return product;
}

// The sum of coefficient k times `values[2 * k]`. The highest is 1.
template <int kTile, int kOmitted>
RP_INLINE F32 weigh_alternate(const F32* values) {
  constexpr Polynomial kProduct = pair_product(kTile, kOmitted);
  F32 sum = values[2 * kProduct.degree];
  RP_UNROLL
  for (int k = kProduct.degree - 1; k >= 0; --k) sum = fma(values[2 * k], splat(kProduct.coefficients[k]), sum);
  return sum;
}

template <int kTile, int kPair = 0>
RP_INLINE void evaluate_pairs(const F32* inputs, F32* points) {
  if constexpr (kPair < kTile / 2 - 1) {
    const F32 even = weigh_alternate<kTile, kPair>(inputs + 2);
    const F32 odd = weigh_alternate<kTile, kPair>(inputs + 1);
    points[1 + 2 * kPair] = fma(odd, splat(kWinogradPairs[kTile / 2][kPair]), even);
    points[2 + 2 * kPair] = fma(odd, splat(-kWinogradPairs[kTile / 2][kPair]), even);
    evaluate_pairs<kTile, kPair + 1>(inputs, points);
  }
}

template <int kTile>
void to_points(const WinogradTask& task) {
  transform_items<F32, F32, kTile, kTile>(task, [](const F32* inputs, F32* points, size_t, size_t, size_t) RP_LAMBDA {
    points[0] = inputs[0];
    if constexpr (kTile > 1) {
      points[0] = weigh_alternate<kTile, -1>(inputs);
      points[kTile - 1] = weigh_alternate<kTile, -1>(inputs + 1);
      evaluate_pairs<kTile>(inputs, points);
    }
  });
}

// Output i is the sum over the points of their value times their i-th power.
template <int kTile, int kOutputs>
RP_INLINE void interpolate(const F32* points, F32* outputs) {
  RP_UNROLL
  for (int pair = 0; pair < kTile / 2 - 1; ++pair) {
    const F32 parts[] = {points[1 + 2 * pair] + points[2 + 2 * pair], points[1 + 2 * pair] - points[2 + 2 * pair]};
    float power = 1;
    RP_UNROLL
    for (int i = 0; i < kOutputs; ++i, power *= kWinogradPairs[kTile / 2][pair]) {
      if (pair == 0 && i != 0 && i + 1 != kOutputs) {
        outputs[i] = parts[i % 2] * power;
      } else {
        outputs[i] = fma(parts[i % 2], splat(power), pair != 0 ? outputs[i] : points[i == 0 ? 0 : kTile - 1]);
      }
    }
  }
  if constexpr (kTile == 1) outputs[0] = points[0];
}

template <int kTile, int kOutputs>
void from_points(const WinogradTask& task) {
  transform_items<F32, F32, kTile, kOutputs>(task, [](const F32* points, F32* outputs, size_t, size_t, size_t)
                                                       RP_LAMBDA { interpolate<kTile, kOutputs>(points, outputs); });
}

template <int kTile, int kOutputs>
void finish_from_points(const WinogradTask& task) {
  const F32 low = splat(task.min);
  const F32 high = splat(task.max);
  transform_items<F32, F32, kTile, kOutputs>(
      task, [&](const F32* points, F32* outputs, size_t item, size_t index, size_t count) RP_LAMBDA {
        interpolate<kTile, kOutputs>(points, outputs);
        const F32 bias = load<F32>(static_cast<const float*>(task.bias) + index);
        RP_UNROLL
        for (int i = 0; i < kOutputs; ++i) {
          outputs[i] += bias;
          if (task.addends[i] != nullptr)
            outputs[i] += load<F32>(task.addends[i] + item * task.addend_step + 4 * index, 4 * count);
          outputs[i] = clamp(outputs[i], low, high);
        }
      });
}

void mix(const float* inputs, size_t stride, const float* factors, size_t count, size_t length, float* output) {
  for (size_t i = 0; i < length; i += kLanes) {
    F32 sum{};
    for (size_t k = 0; k < count; ++k) sum = fma(load<F32>(inputs + k * stride + i), splat(factors[k]), sum);
    store(output + i, sum);
  }
}

template <int kTile, int kOutputs>
constexpr WinogradAxis axis() {
  if (!kKeeps<Part::kWinograd>) return {kTile, kOutputs};
  return {kTile,
          kOutputs,
          &to_points<kTile>,
          &to_points<kTile>,
          &from_points<kTile, kOutputs>,
          &finish_from_points<kTile, kOutputs>};
}

constexpr WinogradAxis kFloatAxes[] = {axis<1, 1>(), axis<4, 2>(), axis<6, 4>(),
                                       axis<6, 2>(), axis<8, 4>(), axis<8, 2>()};

}  // namespace

constinit const WinogradKernels kWinogradKernels{
    .axes = kFloatAxes,
    .mix = only_if(kKeeps<Part::kWinograd>, &mix),
};

}  // namespace rp::cpu::RP_TIER
