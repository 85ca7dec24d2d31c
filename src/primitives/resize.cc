#include "primitives/resize.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/elements.h"
#include "base/watch.h"

namespace rp {

// In float, because that decides which pixel is nearest.
Resize::Sample Resize::sample(int64_t index, int64_t input_size, int64_t output_size) const {
  const int64_t corner = align_corners && output_size > 1 ? 1 : 0;
  float scale = static_cast<float>(input_size - corner) / static_cast<float>(output_size - corner);
  constexpr float kCoarseUnit = 1024;
  if (coarse_ratio) scale = std::round(scale * kCoarseUnit) / kCoarseUnit;
  const float centre = half_pixel_centers ? 0.5F : 0.0F;
  const float position = (static_cast<float>(index) + centre) * scale;
  const auto inside = [&](float whole) { return std::clamp<int64_t>(static_cast<int64_t>(whole), 0, input_size - 1); };
  if (mode == Mode::kNearest) {
    const int64_t nearest = inside(align_corners ? std::round(position) : std::floor(position));
    return {nearest, nearest, 0};
  }
  const float source = (coarse_ratio ? std::floor(position * kCoarseUnit) / kCoarseUnit : position) - centre;
  return {inside(std::floor(source)), inside(std::ceil(source)), source - std::floor(source)};
}

Status Resize::run(const Instruction& instruction, void* /*scratch*/) const {
  const Operand& input = *instruction.inputs[0];
  const Operand& output = *instruction.outputs[0];
  const Shape& in = input.shape;
  const Shape& out = output.shape;
  const auto bytes = [&](int64_t elements) { return byte_size(input.type.data, elements); };
  Pacer pacer;
  for (int64_t pixel = 0, pixels = out.product(0, 3); pixel < pixels; ++pixel) {
    RP_TRY(pacer.step(in[3]));
    const int64_t n = pixel / (out[1] * out[2]);
    const Sample y = sample(pixel / out[2] % out[1], in[1], out[1]);
    const Sample x = sample(pixel % out[2], in[2], out[2]);
    const auto start = [&](int64_t row, int64_t column) { return ((n * in[1] + row) * in[2] + column) * in[3]; };
    if (mode == Mode::kNearest) {
      std::memcpy(output.as<std::byte>() + bytes(pixel * in[3]), input.as<std::byte>() + bytes(start(y.low, x.low)),
                  bytes(in[3]));
      continue;
    }
    for (int64_t c = 0; c < in[3]; ++c) {
      const auto along = [&](int64_t row) {
        const double left = real_at(input, start(row, x.low) + c);
        return left + (real_at(input, start(row, x.high) + c) - left) * x.fraction;
      };
      const double top = along(y.low);
      set_real(output, pixel * in[3] + c, top + (along(y.high) - top) * y.fraction);
    }
  }
  return {};
}

Operand* resize(Builder& b, Resize attributes, Operand* x, int64_t height, int64_t width) {
  if (x->rank() != 4 || x->shape[1] == 0 || x->shape[2] == 0 || height < 1 || width < 1) {
    return b.fail(invalid_data("an image of shape {} can't be resized to {}x{}", x->shape, height, width));
  }
  if (!is_real(x->type.data) || x->type.channels)
    return b.fail(unsupported("it can't resize {} tensors", x->type.data));
  return b.emit(std::move(attributes), {x}, x->type, {x->shape[0], height, width, x->shape[3]});
}

}  // namespace rp
