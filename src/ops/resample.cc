#include "ops/resample.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/function_ref.h"
#include "graph/lowering.h"
#include "primitives/elementwise.h"
#include "primitives/gather.h"
#include "primitives/reduce.h"

namespace rp::ops {
namespace {

using Filter = Resample::Filter;
using Method = Resample::Method;

float radius_of(Filter filter) {
  constexpr float kRadii[] = {1, 3, 5, 1.5F, 1, 1, 2, 2};
  return kRadii[static_cast<size_t>(filter)];
}

float cubic(float x, float a) {
  if (x >= 2) return 0;
  return x < 1 ? ((a + 2) * x - (a + 3)) * x * x + 1 : (((x - 5) * x + 8) * x - 4) * a;
}

float response(Filter filter, float distance) {
  const float x = std::abs(distance);
  const float radius = radius_of(filter);
  if (x >= radius) return 0;
  if (filter == Filter::kGaussian) return std::exp(-2 * x * x);
  if (filter == Filter::kBox) return x < 0.5F ? 1 : x == 0.5F ? 0.5F : 0;
  if (filter == Filter::kTriangle) return 1 - x;
  if (filter == Filter::kKeys) return cubic(x, -0.5F);
  if (filter == Filter::kMitchell) {
    return (x < 1 ? (21 * x - 36) * x * x + 16 : ((-7 * x + 36) * x - 60) * x + 32) / 18;
  }
  const float angle = std::numbers::pi_v<float> * x;
  return x <= 1e-3F ? 1 : radius * std::sin(angle) * std::sin(angle / radius) / (angle * angle);
}

// How the pixels along one axis are mixed. Positions are in float32, so that they round as TensorFlow's do.
struct Axis {
  const Resample& op;
  int64_t size;
  float step;  // In the input, from one pixel of the output to the next.
  float origin;

  float stretch() const { return op.antialias ? std::max(step, 1.0F) : 1; }

  int64_t taps() const {
    if (op.method == Method::kBicubic) return 4;
    const float width = op.method == Method::kArea ? step : 2 * radius_of(op.filter) * stretch();
    return static_cast<int64_t>(std::min(std::ceil(width) + 1, static_cast<float>(size) + 1));
  }

  // Returns the pixel that the first weight is for, which may lie outside.
  int64_t weigh(int64_t index, std::span<float> weights) const {
    const auto position = static_cast<float>(index);
    const auto fill = [&](float first, bool inside_only, FunctionRef<float(float pixel)> weight) {
      float sum = 0;
      for (float pixel = first; float& entry : weights) {
        sum += entry = inside_only && (pixel < 0 || pixel >= static_cast<float>(size)) ? 0 : weight(pixel);
        ++pixel;
      }
      for (float& entry : weights) entry = sum != 0 ? entry / sum : 0;
      return static_cast<int64_t>(first);
    };
    if (op.method == Method::kArea) {
      const float begin = position * step;
      const float end = (position + 1) * step;
      return fill(std::floor(begin), false,
                  [&](float pixel) { return std::max(0.0F, std::min(end, pixel + 1) - std::max(begin, pixel)); });
    }
    if (op.method == Method::kBicubic) {
      constexpr float kTableSize = 1024;  // TensorFlow looks its weights up.
      const float centre = op.half_pixel_centers ? (position + 0.5F) * step - 0.5F : position * step;
      const float whole = std::floor(centre);
      const float fraction = std::rint((centre - whole) * kTableSize) / kTableSize;
      return fill(whole - 1, op.half_pixel_centers, [&](float pixel) {
        return cubic(std::abs(pixel - whole - fraction), op.half_pixel_centers ? -0.5F : -0.75F);
      });
    }
    const float centre = (position + 0.5F) * step + origin;
    if (!(centre >= 0 && centre <= static_cast<float>(size))) return 0;
    return fill(std::max(0.0F, std::ceil(centre - radius_of(op.filter) * stretch() - 0.5F)), true,
                [&](float pixel) { return response(op.filter, (pixel + 0.5F - centre) * (1 / stretch())); });
  }
};

Operand* mix(Builder& b, Operand* x, int axis, int64_t count, const Axis& mixer) {
  const int64_t taps = mixer.taps();
  Operand* pixels = b.constant(DataType::kInt64, {count, taps});
  Operand* weights = b.constant(DataType::kFloat32, {count, taps, 1});
  if (b.failed()) return b.failure();
  for (int64_t i = 0; i < count; ++i) {
    const int64_t first = mixer.weigh(i, {weights->as<float>() + i * taps, static_cast<size_t>(taps)});
    for (int64_t tap = 0; tap < taps; ++tap) {
      pixels->as<int64_t>()[i * taps + tap] = std::clamp<int64_t>(first + tap, 0, mixer.size - 1);
    }
  }
  Operand* lines = b.reshape(x, {x->shape.product(0, axis), mixer.size, x->shape.product(axis + 1, 4)});
  Operand* terms = binary(b, Opcode::kMul, gather_along(b, lines, 1, pixels), weights);
  return b.reshape(reduce(b, Reduce::Mode::kSum, terms, 0b100, x->type), x->shape.with(axis, count));
}

}  // namespace

Status Resample::lower(Lowering& b) const {
  RP_TRY(b.expect_rank(0, 4));
  RP_TRY(b.expect_type(0, DataType::kFloat32));
  Shape size;
  RP_TRY(b.read_integers(1, size));
  Operand* x = b.in(0);
  if (size.rank() != 2 || std::min({size[0], size[1], x->shape[1], x->shape[2]}) <= 0) {
    return invalid_data("it can't resize {} to {}; give both a height and a width above 0", x->shape, size);
  }
  for (size_t i = 2; i < 4 && method == Method::kScaled; ++i) {
    if (b.in(i) == nullptr || b.in(i)->type.data != DataType::kFloat32 || b.in(i)->elements() != 2) {
      return invalid_model("its scale and translation must each be two float32 values; export the model again");
    }
  }
  for (int i = 0; i < 2 && !b.failed(); ++i) {
    const int64_t from = x->shape[1 + i];
    const int64_t ends = align_corners && size[i] > 1 && from > 1 ? 1 : 0;
    Axis mixer{*this, from, static_cast<float>(from - ends) / static_cast<float>(size[i] - ends), 0};
    if (method == Method::kScaled) {
      const float scale = b.in(2)->as<float>()[i];
      if (!std::isnormal(scale) || scale < 0) return invalid_data("its scale is not above 0; check the inputs");
      mixer.step = 1 / scale;
      mixer.origin = -mixer.step * b.in(3)->as<float>()[i];
    }
    x = mix(b, x, 1 + i, size[i], mixer);
  }
  return b.finish(x);
}

}  // namespace rp::ops
