#include "import/tflite/readers.h"

#include <algorithm>

#include "ops/convolution.h"
#include "ops/convolution_3d.h"
#include "ops/matmul.h"
#include "ops/normalization.h"
#include "ops/pooling.h"
#include "ops/rearrange.h"
#include "ops/resize.h"
#include "ops/shape.h"
#include "selection/kept.h"

namespace rp::tflite {
namespace {

// The options of every two-dimensional window start with the same three fields.
ops::Sliding read_sliding(const Table& options) {
  enum { kPadding, kStrideX, kStrideY };
  ops::Sliding sliding;
  sliding.same = options.present() && options.get<int8_t>(kPadding) == 0;
  sliding.window.x.stride = options.get<int32_t>(kStrideX);
  sliding.window.y.stride = options.get<int32_t>(kStrideY);
  return sliding;
}

// The activation is followed by the dilations across and down.
ops::Convolution read_convolution(const Table& options, int activation_field) {
  ops::Convolution op;
  op.sliding = read_sliding(options);
  op.activation = read_activation(options, activation_field);
  op.sliding.window.x.dilation = options.get<int32_t>(activation_field + 1, 1);
  op.sliding.window.y.dilation = options.get<int32_t>(activation_field + 2, 1);
  return op;
}

// Whether a convolution is ungrouped, and all its weights have the same scale.
bool has_one_scale(const OperatorReader& r) {
  const Value* x = r.input_value(0);
  const Value* weights = r.input_value(1);
  if (x == nullptr || weights == nullptr || (x->rank() == 4 && x->shape.last() != weights->shape.last())) return false;
  if (!weights->type.channels) return true;
  const std::vector<float>& scales = weights->type.channels->scales;
  return std::count(scales.begin(), scales.end(), scales[0]) == std::ssize(scales);
}

// An old format has uint8 weights in tiles of 4 x 16 with their top bits flipped, and a second output as workspace.
Status unshuffle_weights(OperatorReader& r) {
  const Value* stored = r.input_value(1);
  if (stored == nullptr || !stored->constant() || stored->type.data != DataType::kUint8 || stored->rank() != 2 ||
      stored->shape[0] % 4 != 0 || stored->shape[1] % 16 != 0) {
    return invalid_model("its shuffled weights are not uint8 constants in whole tiles; export the model again");
  }
  ValueId tiles = kNoValue;
  ValueId order = kNoValue;
  ValueId shape = kNoValue;
  const Tensor weights = *stored;
  RP_TRY(r.add_constant({DataType::kInt8, weights.type.scale, 0}, {weights.shape[0] / 4, weights.shape[1] / 16, 4, 16},
                        weights.data, tiles));
  RP_TRY(r.add_integers({0, 2, 1, 3}, order));
  RP_TRY(r.add_integers(weights.shape, shape));
  r.inputs[1] = r.apply(ops::Reshape(), {r.apply(ops::Transpose(), {tiles, order}), shape});
  r.outputs.resize(std::min<size_t>(r.outputs.size(), 1));
  return {};
}

// `order` takes the file's weights to the layout that the Op has them in.
template <class O>
Status read_3d(OperatorReader& r, const Shape& order) {
  enum { kPadding, kStrideZ, kStrideX, kStrideY, kActivation, kDilationZ, kDilationX, kDilationY };
  const Table options = r.options(OptionsType::kConv3D);
  const auto axis = [&](int stride, int dilation) {
    return WindowAxis{.stride = options.get<int32_t>(stride), .dilation = options.get<int32_t>(dilation, 1)};
  };
  O op;
  op.sliding = {{axis(kStrideY, kDilationY), axis(kStrideX, kDilationX)}, options.get<int8_t>(kPadding) == 0};
  op.depth = axis(kStrideZ, kDilationZ);
  op.activation = read_activation(options, kActivation);
  if (r.in(1) != kNoValue) {
    ValueId axes = kNoValue;
    RP_TRY(r.add_integers(order, axes));
    r.inputs[1] = r.apply(ops::Transpose(), {r.in(1), axes});
  }
  return r.finish(op);
}

}  // namespace

DynamicQuantization read_dynamic(const Table& options, int asymmetric_field) {
  return options.flag(asymmetric_field) ? DynamicQuantization::kAsymmetric : DynamicQuantization::kSymmetric;
}

Status read_conv_2d(OperatorReader& r) {
  enum { kActivation = 3 };
  ops::Convolution op = read_convolution(r.options(OptionsType::kConv2D), kActivation);
  op.dynamic = has_one_scale(r) ? DynamicQuantization::kSymmetric : DynamicQuantization::kAsymmetric;
  r.sign_hybrid_weights(1);
  return r.finish(op);
}

Status read_depthwise_conv_2d(OperatorReader& r) {
  enum { kActivation = 4 };
  ops::Convolution op = read_convolution(r.options(OptionsType::kDepthwiseConv2D), kActivation);
  op.depthwise = true;
  return r.finish(op);
}

Status read_transpose_conv(OperatorReader& r) {
  enum { kActivation = 3 };
  const Table options = r.options(OptionsType::kTransposeConv);
  ops::TransposedConvolution op;
  op.sliding = read_sliding(options);
  op.activation = read_activation(options, kActivation);
  return r.finish(std::move(op));
}

// The file has [depth, height, width, inputs, outputs].
Status read_conv_3d(OperatorReader& r) { return read_3d<ops::Convolution3D>(r, {4, 1, 2, 0, 3}); }

// The file has [depth, height, width, outputs, inputs].
Status read_conv_3d_transpose(OperatorReader& r) { return read_3d<ops::TransposedConvolution3D>(r, {3, 1, 2, 0, 4}); }

Status read_fully_connected(OperatorReader& r) {
  enum { kActivation, kWeightsFormat, kKeepDims, kAsymmetric, kBiasType, kQuantizationSpec };
  const Table options = r.options(OptionsType::kFullyConnected);
  if (!options.bytes(kQuantizationSpec).empty()) return r.report_missing("with a quantisation spec");
  if (kKeeps<Part::kCompressedWeights> && r.block_scales != kNoValue) {
    ops::BlockFullyConnected op;
    op.step.activation = read_activation(options, kActivation);
    op.step.expansion = std::make_shared<BlockMatMul::Expansion>();
    op.keep_dims = options.flag(kKeepDims);
    r.inputs.insert(r.inputs.begin() + BlockMatMul::kScales, r.block_scales);
    return r.finish(std::move(op));
  }
  if (options.flag(kWeightsFormat)) RP_TRY(unshuffle_weights(r));
  r.sign_hybrid_weights(1);
  ops::FullyConnected op;
  op.activation = read_activation(options, kActivation);
  op.keep_dims = options.flag(kKeepDims);
  op.dynamic = read_dynamic(options, kAsymmetric);
  return r.finish(std::move(op));
}

Status read_batch_matmul(OperatorReader& r) {
  enum { kTransposeLeft, kTransposeRight, kAsymmetric };
  const Table options = r.options(OptionsType::kBatchMatMul);
  ops::BatchMatMul op;
  op.transpose_left = options.flag(kTransposeLeft);
  op.transpose_right = options.flag(kTransposeRight);
  op.dynamic = read_dynamic(options, kAsymmetric);
  return r.finish(std::move(op));
}

Status read_pool(OperatorReader& r, Pool::Mode mode, bool root_mean_square) {
  enum { kWidth = 3, kHeight, kActivation };
  const Table options = r.options(OptionsType::kPool2D);
  ops::Pooling op;
  op.mode = mode;
  op.sliding = read_sliding(options);
  op.activation = read_activation(options, kActivation);
  op.root_mean_square = root_mean_square;
  op.sliding.window.x.size = options.get<int32_t>(kWidth);
  op.sliding.window.y.size = options.get<int32_t>(kHeight);
  return r.finish(op);
}

Status read_resize_bilinear(OperatorReader& r) {
  enum { kAlignCorners = 2, kHalfPixelCenters };
  const Table options = r.options(OptionsType::kResizeBilinear);
  ops::ResizeImage op;
  op.bilinear = true;
  op.align_corners = options.flag(kAlignCorners);
  op.half_pixel_centers = options.flag(kHalfPixelCenters);
  return r.finish(std::move(op));
}

Status read_resize_nearest(OperatorReader& r) {
  enum { kAlignCorners, kHalfPixelCenters };
  const Table options = r.options(OptionsType::kResizeNearestNeighbor);
  ops::ResizeImage op;
  op.bilinear = false;
  op.align_corners = options.flag(kAlignCorners);
  op.half_pixel_centers = options.flag(kHalfPixelCenters);
  return r.finish(std::move(op));
}

Status read_softmax(OperatorReader& r) {
  enum { kBeta };
  ops::Softmax op;
  op.logarithm = false;
  op.beta = r.options(OptionsType::kSoftmax).get<float>(kBeta);
  return r.finish(std::move(op));
}

Status read_log_softmax(OperatorReader& r) {
  ops::Softmax op;
  op.logarithm = true;
  return r.finish(std::move(op));
}

Status read_local_response_normalization(OperatorReader& r) {
  enum { kRadius, kBias, kAlpha, kBeta };
  const Table options = r.options(OptionsType::kLocalResponseNormalization);
  ops::LocalResponseNormalization op;
  op.radius = options.get<int32_t>(kRadius);
  op.bias = options.get<float>(kBias);
  op.alpha = options.get<float>(kAlpha);
  op.beta = options.get<float>(kBeta);
  return r.finish(std::move(op));
}

}  // namespace rp::tflite
