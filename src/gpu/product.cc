#include "gpu/product.h"

#include <algorithm>

#include "base/half.h"
#include "base/integer.h"
#include "primitives/conv.h"
#include "primitives/matmul.h"

namespace rp::gpu {
namespace {

template <class From, class To, class Convert>
void rearrange(const void* source, const WeightLayout& from, std::byte* packed, const WeightLayout& to,
               Convert convert) {
  constexpr int64_t kColumnsAtOnce = 16;  // Both sides then stay in the cache.
  const int64_t in_step = from.column_stride;
  for (int64_t block = 0; block < from.matrices * from.taps; ++block) {
    const From* in =
        static_cast<const From*>(source) + block / from.taps * from.matrix_stride + block % from.taps * from.tap_stride;
    To* out = reinterpret_cast<To*>(packed) + block * to.tap_stride;
    for (int64_t first = 0; first < from.columns; first += kColumnsAtOnce) {
      const int64_t count = std::min(kColumnsAtOnce, from.columns - first);
      for (int64_t k = 0; k < from.depth; ++k) {
        const From* column = in + k * from.depth_stride + first * in_step;
        To* row = out + k * to.depth_stride + first;
        for (int64_t n = 0; n < count; ++n) row[n] = convert(column[n * in_step]);
      }
    }
  }
}

Product convolution_product(const Instruction& instruction, const Window& window, Clamp activation, bool depthwise) {
  Product product{Product::kWindow, instruction.inputs[0]->shape, instruction.outputs[0]->shape, window, activation};
  const int64_t depth = depthwise ? 1 : instruction.inputs[1]->shape[3];
  const int64_t groups = product.in[3] / depth;
  const int64_t columns = product.out[3] / groups;
  const int64_t filter = window.taps() * depth;
  product.weights = depthwise ? WeightLayout{groups, window.taps(), 1, columns, columns, product.out[3], 0, 1}
                              : WeightLayout{groups, window.taps(), depth, columns, columns * filter, depth, 1, filter};
  for (int64_t g = 0; g < groups; ++g) product.starts.push_back({g * depth, g, g * columns, g * columns});
  const auto is_identity = [](const WindowAxis& axis) {
    return axis.size == 1 && axis.stride == 1 && axis.before == 0;
  };
  if (is_identity(window.y) && is_identity(window.x) && product.in.slice(0, 3) == product.out.slice(0, 3)) {
    product.geometry = Product::kPlainRows;
  }
  return product;
}

Product matrix_product(const Instruction& instruction, const MatMul& matmul) {
  const Shape& in = instruction.inputs[0]->shape;
  const Shape& weights = instruction.inputs[1]->shape;
  const Shape& out = instruction.outputs[0]->shape;
  const int64_t depth = in.last();
  const int64_t columns = out.last();
  const int64_t matrices = weights.elements() / (depth * columns);
  // Against one matrix of weights, all of x is one tall matrix.
  const int64_t rows = matrices == 1 ? out.elements() / columns : out[out.rank() - 2];
  Product product{Product::kPlainRows, {1, 1, rows, depth}, {1, 1, rows, columns}, {}, matmul.activation};
  product.weights = {matrices, 1, depth, columns, depth * columns};
  product.weights.depth_stride = matmul.transposed_weights ? 1 : columns;
  product.weights.column_stride = matmul.transposed_weights ? depth : 1;
  for (int64_t batch = 0; batch < out.elements() / (rows * columns); ++batch) {
    product.starts.push_back(
        {matrix_index(in, out, batch) * rows * depth, matrix_index(weights, out, batch), batch * rows * columns, 0});
  }
  return product;
}

}  // namespace

WeightLayout WeightLayout::packed() const {
  const int64_t rows = round_up<int64_t>(depth, 4), row = round_up<int64_t>(columns, 4);
  return {matrices, taps, depth, columns, taps * rows * row, rows * row, row, 1};
}

void WeightLayout::pack(const Tensor& weights, const WeightLayout& to, DataType type, std::byte* packed) const {
  const auto same = [](auto value) { return value; };
  if (type != weights.type.data) {
    return rearrange<float, uint16_t>(weights.data, *this, packed, to, [](float x) { return float_to_half(x); });
  }
  switch (element_size(type)) {
    case 1: return rearrange<uint8_t, uint8_t>(weights.data, *this, packed, to, same);
    case 2: return rearrange<uint16_t, uint16_t>(weights.data, *this, packed, to, same);
    default: return rearrange<uint32_t, uint32_t>(weights.data, *this, packed, to, same);
  }
}

Product Product::of(const Instruction& instruction) {
  if (const MatMul* matmul = instruction.as<MatMul>()) return matrix_product(instruction, *matmul);
  if (const Conv* conv = instruction.as<Conv>()) {
    return convolution_product(instruction, conv->window, conv->activation, conv->depthwise);
  }
  const ConvTranspose& transposed = *instruction.as<ConvTranspose>();
  Product product = convolution_product(instruction, transposed.window, transposed.activation, false);
  product.geometry = kTransposedWindow;
  return product;
}

bool is_plain_depthwise(const Instruction& instruction) {
  const Conv* conv = instruction.as<Conv>();
  return conv != nullptr && conv->depthwise && instruction.inputs[0]->shape[3] == instruction.outputs[0]->shape[3];
}

}  // namespace rp::gpu
