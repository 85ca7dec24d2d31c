// A convolution or a matrix product as shaders/gemm.comp sees it.
#pragma once

#include <optional>

#include "graph/program.h"
#include "primitives/clamp.h"
#include "primitives/window.h"

namespace rp::gpu {

// Weights as [matrices, taps, depth, columns], with strides in elements.
struct WeightLayout {
  int64_t matrices = 1, taps = 1, depth = 1, columns = 1;
  int64_t matrix_stride = 0, tap_stride = 0, depth_stride = 0, column_stride = 0;

  // Dense, with the depth and the columns padded to multiples of 4.
  WeightLayout packed() const;
  // Copies from this layout to a packed one. The types are the same, or float32 and float16.
  void pack(const Tensor& weights, const WeightLayout& to, DataType type, std::byte* packed) const;
};

struct Product {
  enum Geometry { kPlainRows, kWindow, kTransposedWindow };

  // Of a Conv, a ConvTranspose or a MatMul.
  static Product of(const Instruction& instruction);

  int64_t rows() const { return out.product(0, 3); }

  Geometry geometry = kPlainRows;
  Shape in;  // Both as images.
  Shape out;
  Window window;
  Clamp activation;
  WeightLayout weights;
  // For each product: the first element of x, which matrix of weights, the first of the output, and the first channel.
  std::vector<std::array<int64_t, 4>> starts;
};

// Whether it has a shader of its own instead.
bool is_plain_depthwise(const Instruction& instruction);

}  // namespace rp::gpu
