// Convolutions and matrix products.
#include <algorithm>
#include <bit>
#include <cstring>

#include "base/half.h"
#include "base/integer.h"
#include "gpu/kernels.h"
#include "primitives/conv.h"
#include "primitives/epilogue.h"
#include "primitives/matmul.h"

namespace rp::gpu {
namespace {

// The tensors of shaders/linear.glsl and gemm.comp.
enum Slot : size_t { kX = 1, kWeights, kBias, kScales, kZeros, kMatrixTable };

// Weights as [matrices, taps, depth, columns], with strides in elements.
struct WeightLayout {
  int64_t matrices = 1, taps = 1, depth = 1, columns = 1;
  int64_t matrix_stride = 0, tap_stride = 0, depth_stride = 0, column_stride = 0;

  // Dense, with each row padded to a multiple of 4 columns and each tap to `rows` rows.
  WeightLayout packed(int64_t rows) const {
    const int64_t row = round_up<int64_t>(columns, 4);
    return {matrices, taps, depth, columns, taps * rows * row, rows * row, row, 1};
  }
};

template <class From, class To, class Convert>
void rearrange(const void* source, const WeightLayout& from, std::byte* packed, const WeightLayout& to,
               Convert convert) {
  constexpr int64_t kColumnsAtOnce = 16;  // Both sides then stay in the cache.
  for (int64_t block = 0; block < from.matrices * from.taps; ++block) {
    const From* in =
        static_cast<const From*>(source) + block / from.taps * from.matrix_stride + block % from.taps * from.tap_stride;
    To* out = reinterpret_cast<To*>(packed) + block * to.tap_stride;
    for (int64_t first = 0; first < from.columns; first += kColumnsAtOnce) {
      for (int64_t k = 0; k < from.depth; ++k) {
        for (int64_t n = first; n < std::min(first + kColumnsAtOnce, from.columns); ++n) {
          out[k * to.depth_stride + n] = convert(in[k * from.depth_stride + n * from.column_stride]);
        }
      }
    }
  }
}

// Weights keep the file's type, so that quantised and float16 ones stay small.
void pack_weights(Launch& launch, const Site& site, const WeightLayout& from, const WeightLayout& to) {
  const Operand& weights = site.in(1);
  const DataType type =
      site.target.half && weights.type.data == DataType::kFloat32 ? DataType::kFloat16 : weights.type.data;
  const std::string layout = format("{} {}",
                                    Shape{from.matrices, from.taps, from.depth, from.columns, from.matrix_stride,
                                          from.tap_stride, from.depth_stride, from.column_stride},
                                    to.tap_stride);
  launch.read_packed(kWeights, weights, layout, type, to.matrices * to.matrix_stride,
                     [&weights, from, to, type](std::byte* packed) {
                       const auto same = [](auto value) { return value; };
                       if (type != weights.type.data)
                         return rearrange<float, uint16_t>(weights.data, from, packed, to, &float_to_half);
                       switch (element_size(type)) {
                         case 1: return rearrange<uint8_t, uint8_t>(weights.data, from, packed, to, same);
                         case 2: return rearrange<uint16_t, uint16_t>(weights.data, from, packed, to, same);
                         default: return rearrange<uint32_t, uint32_t>(weights.data, from, packed, to, same);
                       }
                     });
}

void set_epilogue(Launch& launch, const Instruction& instruction, bool whole_vectors) {
  const Epilogue& epilogue = *instruction.epilogue;
  int64_t per_channel = 0;
  int64_t single = 0;
  for (size_t position = Epilogue::kFirstInput; position < instruction.inputs.size(); ++position) {
    const size_t i = position - Epilogue::kFirstInput + 1;
    const int64_t elements = instruction.inputs[position]->elements();
    if (elements != instruction.outputs[0]->elements()) (elements == 1 ? single : per_channel) |= int64_t{1} << i;
    launch.read(Launch::kFirstFormulaInput + i, instruction.inputs[position], whole_vectors);
  }
  launch.set_formula(epilogue.expression);
  launch.set_variants({per_channel, single, epilogue.type.quantized()});
  if (!epilogue.type.quantized()) return;
  const Term rounding = Expression::quantization(0, epilogue.type);
  launch.set_sizes({bits_of(rounding.value), bits_of(rounding.range.min), bits_of(rounding.range.max)}, 16);
}

// All that linear.glsl reads, except x and the weights.
void set_finish(Launch& launch, const Site& site, bool whole_vectors) {
  const TensorType& weights = site.in(1).type;
  launch.read(kBias, site.instruction.inputs[2], whole_vectors);
  if (weights.quantized()) {
    std::vector<int32_t> scales;
    std::vector<int32_t> zeros;
    for (int64_t c = 0; c < site.out().shape.last(); ++c) {
      scales.push_back(bits_of(site.in(0).type.scale_at(0) * weights.scale_at(c)));
      zeros.push_back(weights.zero_point_at(c));
    }
    launch.read_table(kScales, std::move(scales), DataType::kFloat32, whole_vectors);
    if (std::ranges::count(zeros, 0) != std::ssize(zeros))
      launch.read_table(kZeros, zeros, DataType::kInt32, whole_vectors);
  }
  if (site.instruction.epilogue) set_epilogue(launch, site.instruction, whole_vectors);
}

struct Product {
  enum Geometry { kPlainRows, kWindow, kTransposedWindow };

  Geometry geometry = kPlainRows;
  Shape in;  // Both as images.
  Shape out;
  Window window;
  Clamp activation;
  WeightLayout weights;
  // For each product: the first element of x, which matrix of weights, the first of the output, and the first channel.
  std::vector<std::array<int64_t, 4>> starts;
};

struct Tiling {
  int32_t threads, rows, column_threads, slices;
};

int32_t power_of_two(int64_t at_least, int32_t most) {
  return static_cast<int32_t>(std::bit_ceil(static_cast<uint64_t>(std::clamp<int64_t>(at_least, 1, most))));
}

// Tall tiles load the least for each multiplication. Where they leave the device idle, the depth is split first, and
// only then are the tiles lowered.
Tiling choose_tiling(const Product& product, const Target& target) {
  constexpr int32_t kMostSlices = 32;
  const int64_t rows = product.out.product(0, 3);
  const int64_t vectors = ceil_div<int64_t>(product.weights.columns, 4);
  const auto tiles = [&](int32_t height) {
    return ceil_div<int64_t>(rows, height) * vectors * std::ssize(product.starts);
  };
  const bool discrete = target.device.kind == DeviceKind::kDiscrete;
  Tiling t{.threads = target.threads(discrete ? 256 : 128), .rows = power_of_two(rows, 4)};
  // Eight threads read a whole cache line of weights.
  t.column_threads = power_of_two(vectors, std::min(8, t.threads));
  const int64_t steps = ceil_div<int64_t>(product.weights.depth, 4);
  const int64_t useful = std::min(steps, std::max<int64_t>(steps * product.weights.taps / 2, 1));
  const auto most =
      std::min(static_cast<int32_t>(std::bit_floor(static_cast<uint64_t>(std::min<int64_t>(useful, kMostSlices)))),
               t.threads / t.column_threads);
  t.slices = power_of_two(target.wanted_threads() / tiles(t.rows), most);
  while (t.rows > 1 && 4 * tiles(t.rows) * t.slices < target.wanted_threads()) t.rows /= 2;
  // Smaller groups spread over more of the device's cores.
  while (t.threads > std::max(64, t.column_threads * t.slices) &&
         tiles(t.rows) * t.slices < 2 * target.wanted_threads())
    t.threads /= 2;
  return t;
}

void lower_product(const Site& site, const Product& product) {
  const WeightLayout& given = product.weights;
  const bool whole_vectors = given.columns % 4 == 0;
  Launch& launch = site.launch("gemm", whole_vectors);
  launch.read(kX, &site.in(0), given.depth % 4 == 0);
  const WeightLayout packed = given.packed(round_up<int64_t>(given.depth, 4));
  const WeightLayout& layout = site.in(1).constant() ? packed : given;
  const bool in_order = layout.column_stride == 1 && (site.in(1).constant() || (whole_vectors && given.depth % 4 == 0));
  if (site.in(1).constant()) {
    pack_weights(launch, site, given, packed);
  } else {
    launch.read(kWeights, &site.in(1), in_order);
  }
  set_finish(launch, site, whole_vectors);
  if (product.starts.size() > 1) {
    std::vector<int32_t> table;
    for (const auto& [x, matrix, output, channel] : product.starts) {
      for (const int64_t start : {x, matrix * layout.matrix_stride, output, channel})
        table.push_back(static_cast<int32_t>(start));
    }
    launch.read_table(kMatrixTable, std::move(table), DataType::kInt32);
  }

  const Tiling t = choose_tiling(product, site.target);
  launch.set_threads(t.threads, t.slices > 1 ? t.threads * t.rows : 1);
  launch.set_variants({t.rows, t.column_threads, t.slices, product.geometry, in_order}, 3);
  set_window(launch, product.in, product.out, product.window, product.activation);
  launch.set_sizes({given.depth, given.columns, product.out[3], std::ssize(product.starts), layout.tap_stride,
                    layout.depth_stride, layout.column_stride},
                   19);
  const int64_t rows_in_group = int64_t{t.rows} * t.threads / (int64_t{t.column_threads} * t.slices);
  launch.groups = ceil_div(given.columns, 4 * int64_t{t.column_threads}) *
                  ceil_div(product.out.product(0, 3), rows_in_group) * std::ssize(product.starts);
  launch.loop_rounds = given.taps * (ceil_div(given.depth, 4 * int64_t{t.slices}) + 2);
}

Product convolution_product(const Site& site, const Window& window, Clamp activation, bool depthwise) {
  Product product{Product::kWindow, site.in(0).shape, site.out().shape, window, activation};
  const int64_t depth = depthwise ? 1 : site.in(1).shape[3];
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

Product matrix_product(const Site& site, const MatMul& matmul) {
  const Shape& in = site.in(0).shape;
  const Shape& out = site.out().shape;
  const int64_t depth = in.last();
  const int64_t columns = out.last();
  const int64_t matrices = site.in(1).elements() / (depth * columns);
  // Against one matrix of weights, all of x is one tall matrix.
  const int64_t rows = matrices == 1 ? out.elements() / columns : out[out.rank() - 2];
  Product product{Product::kPlainRows, {1, 1, rows, depth}, {1, 1, rows, columns}, {}, matmul.activation};
  product.weights = {matrices,
                     1,
                     depth,
                     columns,
                     depth * columns,
                     0,
                     matmul.transposed_weights ? 1 : columns,
                     matmul.transposed_weights ? depth : 1};
  for (int64_t batch = 0; batch < out.elements() / (rows * columns); ++batch) {
    product.starts.push_back({matrix_index(in, out, batch) * rows * depth, matrix_index(site.in(1).shape, out, batch),
                              batch * rows * columns, 0});
  }
  return product;
}

void lower_depthwise(const Site& site, const Conv& conv) {
  const Shape& out = site.out().shape;
  const bool whole_vectors = out[3] % 4 == 0;
  Launch& launch = site.launch("depthwise", whole_vectors);
  launch.read(kX, &site.in(0), whole_vectors);
  if (site.in(1).constant() && whole_vectors) {
    const WeightLayout layout = WeightLayout{.taps = conv.window.taps(), .columns = out[3]}.packed(1);
    pack_weights(launch, site, layout, layout);
  } else {
    launch.read(kWeights, &site.in(1), whole_vectors);
  }
  set_finish(launch, site, whole_vectors);
  set_window(launch, site.in(0).shape, out, conv.window, conv.activation);
  launch.cover(out.product(0, 3) * ceil_div<int64_t>(out[3], 4));
}

}  // namespace

void lower_linear(const Site& site) {
  if (const MatMul* matmul = site.instruction.as<MatMul>()) return lower_product(site, matrix_product(site, *matmul));
  if (const ConvTranspose* transposed = site.instruction.as<ConvTranspose>()) {
    Product product = convolution_product(site, transposed->window, transposed->activation, false);
    product.geometry = Product::kTransposedWindow;
    return lower_product(site, product);
  }
  const Conv& conv = *site.instruction.as<Conv>();
  if (conv.depthwise && site.in(0).shape[3] == site.out().shape[3]) return lower_depthwise(site, conv);
  lower_product(site, convolution_product(site, conv.window, conv.activation, conv.depthwise));
}

}  // namespace rp::gpu
