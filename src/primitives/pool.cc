#include "primitives/pool.h"

#include <algorithm>
#include <cmath>

#include "base/elements.h"
#include "base/watch.h"

namespace rp {
Status Pool::run(const Instruction& instruction, void* /*scratch*/) const {
  const Operand& input = *instruction.inputs[0];
  const Operand& output = *instruction.outputs[0];
  const Shape& in = input.shape;
  const Shape& out = output.shape;
  Pacer pacer;
  for (int64_t pixel = 0, pixels = out.product(0, 3); pixel < pixels; ++pixel) {
    const int64_t n = pixel / (out[1] * out[2]);
    const int64_t y = pixel / out[2] % out[1];
    const int64_t x = pixel % out[2];
    const TapRange rows = window.y.taps_inside(y, in[1]);
    const TapRange columns = window.x.taps_inside(x, in[2]);
    for (int64_t c = 0; c < in[3]; ++c) {
      RP_TRY(pacer.step(1 + std::max<int64_t>((rows.end - rows.first) * (columns.end - columns.first), 0)));
      double result = mode == Mode::kMax ? -INFINITY : 0.0;
      double cells = 0;
      for (int64_t ty = rows.first; ty < rows.end; ++ty) {
        for (int64_t tx = columns.first; tx < columns.end; ++tx, ++cells) {
          const double value =
              real_at(input, ((n * in[1] + window.y.source(y, ty)) * in[2] + window.x.source(x, tx)) * in[3] + c);
          result = mode == Mode::kMax ? std::max(result, value) : result + value;
        }
      }
      if (mode == Mode::kAverage && cells > 0) {
        // A quarter of the least change in the sum moves no average past a half but those that lie on one.
        const double nudge = 0.25 * input.type.scale;
        result = (result + (result >= cells * tie_origin * input.type.scale ? nudge : -nudge)) / cells;
      }
      set_real(output, pixel * in[3] + c, activation.apply(result));
    }
  }
  return {};
}

Operand* pool(Builder& b, Pool attributes, Operand* x, const TensorType& type) {
  if (x->rank() != 4) return b.fail(invalid_data("the input has shape {}, but must have 4 dimensions", x->shape));
  if (!is_real(x->type.data) || !is_real(type.data) || x->type.channels || type.channels) {
    return b.fail(unsupported("it can't pool {} tensors", x->type.data));
  }
  const Window& window = attributes.window;
  if (!b.check(window.validate())) return b.failure();
  const Shape shape{x->shape[0], window.y.output_size(x->shape[1]), window.x.output_size(x->shape[2]), x->shape[3]};
  attributes.tie_origin = -std::max(x->type.zero_point, -INT32_MAX);
  return b.emit(std::move(attributes), {x}, type, shape);
}

}  // namespace rp
