#include "cpu/gemm_geometry.h"

#include "primitives/conv.h"
#include "primitives/matmul.h"

namespace rp::cpu {
namespace {

void describe(const Conv& conv, const Instruction& instruction, GemmGeometry& g) {
  const Shape& in = instruction.inputs[0]->shape;
  const Shape& out = instruction.outputs[0]->shape;
  g.images = in[0];
  g.height = in[1];
  g.width = in[2];
  g.out_height = out[1];
  g.out_width = out[2];
  g.window = conv.window;
  g.depth = conv.depthwise ? 1 : instruction.inputs[1]->shape[3];
  g.matrices = g.groups = in[3] / g.depth;
  g.columns = out[3] / g.groups;
  g.activation = conv.activation;
  g.dynamic = conv.dynamic;
  g.first_matrix.column_stride = conv.depthwise ? 1 : g.window.taps() * g.depth;
  g.first_matrix.depth_stride = conv.depthwise ? out[3] : 1;

  // Where each output takes the pixel in its own place, lines and images don't matter.
  const bool same_place =
      g.window.y.stride == 1 && g.window.x.stride == 1 && g.window.y.before == 0 && g.window.x.before == 0;
  if (g.window.taps() != 1 || !same_place || g.height != g.out_height || g.width != g.out_width) return;
  g.width *= std::exchange(g.height, 1);
  if (g.dynamic == DynamicQuantization::kNone) g.width *= std::exchange(g.images, 1);
  g.out_height = 1;
  g.out_width = g.width;
}

void describe(const MatMul& matmul, const Instruction& instruction, GemmGeometry& g) {
  const Shape& in = instruction.inputs[0]->shape;
  const Shape& weights = instruction.inputs[1]->shape;
  const Shape& out = instruction.outputs[0]->shape;
  g.images = out.product(0, out.rank() - 2);
  g.width = out[out.rank() - 2];
  g.depth = in.last();
  g.columns = out.last();
  g.matrices = weights.product(0, weights.rank() - 2);
  g.activation = matmul.activation;
  g.dynamic = matmul.dynamic;
  g.quantizes_rows = true;
  g.first_matrix.column_stride = matmul.transposed_weights ? g.depth : 1;
  g.first_matrix.depth_stride = matmul.transposed_weights ? 1 : g.columns;
  if (g.matrices == 1) g.width *= std::exchange(g.images, 1);
  g.out_width = g.width;
  for (int64_t image = 0; g.matrices > 1 && image < g.images; ++image) {
    g.input_images.push_back(matrix_index(in, out, image));
    g.weight_matrices.push_back(matrix_index(weights, out, image));
  }
}

}  // namespace

GemmGeometry::GemmGeometry(const Instruction& instruction) {
  first_matrix.tensor = instruction.inputs[1];
  if (const Conv* conv = instruction.as<Conv>()) {
    describe(*conv, instruction, *this);
  } else {
    describe(*instruction.as<MatMul>(), instruction, *this);
  }
}

WeightMatrix GemmGeometry::matrix(int64_t index) const {
  WeightMatrix result = first_matrix;
  result.offset = index * columns * (weight_matrices.empty() ? first_matrix.column_stride : depth);
  result.first_channel = weight_matrices.empty() ? index * columns : 0;
  return result;
}

bool GemmGeometry::reads_padding() const {
  return window.y.before > 0 || window.x.before > 0 || window.y.source(out_height - 1, window.y.size - 1) >= height ||
         window.x.source(out_width - 1, window.x.size - 1) >= width;
}

}  // namespace rp::cpu
