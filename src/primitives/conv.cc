#include "primitives/conv.h"

#include "base/watch.h"

namespace rp {
namespace {

Status check_geometry(const Window& window, const Operand& x, const Operand& weights) {
  if (x.rank() != 4 || weights.rank() != 4) {
    return invalid_data("the input has shape {} and the weights {}, but both must have 4 dimensions", x.shape,
                        weights.shape);
  }
  if (weights.elements() == 0 || weights.shape[1] != window.y.size || weights.shape[2] != window.x.size) {
    return invalid_model("weights of shape {} are not valid; export the model again", weights.shape);
  }
  return window.validate();
}

Status channel_mismatch(const Operand& x, const Operand& weights) {
  return invalid_data("the input has {} channels, which weights of shape {} don't fit; check the model's input shape",
                      x.shape[3], weights.shape);
}

// Calls `visit(index, image, y, x, channel)` for each element of an output.
template <class Visitor>
Status for_each_output(const Instruction& instruction, Visitor visit) {
  const Shape& shape = instruction.outputs[0]->shape;
  const int64_t weights_each = instruction.inputs[1]->elements() / shape[3];
  Pacer pacer;
  int64_t index = 0;
  for (int64_t n = 0; n < shape[0]; ++n) {
    for (int64_t y = 0; y < shape[1]; ++y) {
      for (int64_t x = 0; x < shape[2]; ++x) {
        for (int64_t c = 0; c < shape[3]; ++c) {
          RP_TRY(pacer.step(weights_each));
          visit(index++, n, y, x, c);
        }
      }
    }
  }
  return {};
}

// The input that reaches `output` through `tap` of a transposed convolution, or -1.
int64_t transposed_source(const WindowAxis& axis, int64_t output, int64_t tap, int64_t size) {
  const int64_t position = output + axis.before - tap * axis.dilation;
  return position >= 0 && position % axis.stride == 0 && position / axis.stride < size ? position / axis.stride : -1;
}

}  // namespace

size_t Conv::scratch_bytes(const Instruction& instruction) const { return WideOperands::scratch_bytes(instruction); }

Status Conv::run(const Instruction& instruction, void* scratch) const {
  const Shape& in = instruction.inputs[0]->shape;
  const Shape& out = instruction.outputs[0]->shape;
  const int64_t depth = depthwise ? 1 : instruction.inputs[1]->shape[3];
  const int64_t group_outputs = out[3] / (in[3] / depth);
  const WideOperands wide(instruction, dynamic, in[0], scratch);
  return for_each_output(instruction, [&](int64_t index, int64_t n, int64_t y, int64_t x, int64_t c) {
    const int64_t first_channel = c / group_outputs * depth;
    double sum = 0;
    for (int64_t ty = 0; ty < window.y.size; ++ty) {
      for (int64_t tx = 0; tx < window.x.size; ++tx) {
        const int64_t sy = window.y.source(y, ty);
        const int64_t sx = window.x.source(x, tx);
        if (sy < 0 || sy >= in[1] || sx < 0 || sx >= in[2]) continue;
        const int64_t tap = ty * window.x.size + tx;
        sum += dot(wide.x() + ((n * in[1] + sy) * in[2] + sx) * in[3] + first_channel,
                   wide.weights() + (depthwise ? tap * out[3] + c : (c * window.taps() + tap) * depth), depth);
      }
    }
    wide.finish(index, sum, n, c, activation);
  });
}

size_t ConvTranspose::scratch_bytes(const Instruction& instruction) const {
  return WideOperands::scratch_bytes(instruction);
}

Status ConvTranspose::run(const Instruction& instruction, void* scratch) const {
  const Shape& in = instruction.inputs[0]->shape;
  const WideOperands wide(instruction, dynamic, in[0], scratch);
  return for_each_output(instruction, [&](int64_t index, int64_t n, int64_t y, int64_t x, int64_t c) {
    double sum = 0;
    for (int64_t ty = 0; ty < window.y.size; ++ty) {
      for (int64_t tx = 0; tx < window.x.size; ++tx) {
        const int64_t sy = transposed_source(window.y, y, ty, in[1]);
        const int64_t sx = transposed_source(window.x, x, tx, in[2]);
        if (sy < 0 || sx < 0) continue;
        sum += dot(wide.x() + ((n * in[1] + sy) * in[2] + sx) * in[3],
                   wide.weights() + (c * window.taps() + ty * window.x.size + tx) * in[3], in[3]);
      }
    }
    wide.finish(index, sum, n, c, activation);
  });
}

Operand* conv(Builder& b, Conv attributes, Operand* x, Operand* weights, Operand* bias, const TensorType& type) {
  if (!b.check(check_geometry(attributes.window, *x, *weights))) return b.failure();
  const int channel_axis = attributes.depthwise ? 3 : 0;
  const int64_t channels = weights->shape[channel_axis];
  const int64_t depth = weights->shape[attributes.depthwise ? 0 : 3];
  if (x->shape[3] == 0 || x->shape[3] % depth != 0 || channels % (x->shape[3] / depth) != 0 ||
      (attributes.depthwise && depth != 1)) {
    return b.fail(channel_mismatch(*x, *weights));
  }
  b.check(check_linear_operands(*x, *weights, bias, type, channel_axis, channels));
  attributes.dynamic = effective_mode(attributes.dynamic, *x, *weights);
  const Window& window = attributes.window;
  const Shape shape{x->shape[0], window.y.output_size(x->shape[1]), window.x.output_size(x->shape[2]), channels};
  return b.emit(std::move(attributes), {x, weights, bias}, type, shape);
}

Operand* conv_transpose(Builder& b, ConvTranspose attributes, Operand* x, Operand* weights, Operand* bias,
                        const TensorType& type, int64_t height, int64_t width) {
  if (!b.check(check_geometry(attributes.window, *x, *weights))) return b.failure();
  if (x->shape[3] != weights->shape[3]) return b.fail(channel_mismatch(*x, *weights));
  b.check(check_linear_operands(*x, *weights, bias, type, 0, weights->shape[0]));
  attributes.dynamic = effective_mode(attributes.dynamic, *x, *weights);
  return b.emit(std::move(attributes), {x, weights, bias}, type, {x->shape[0], height, width, weights->shape[0]});
}

}  // namespace rp
