#include <algorithm>

#include "base/elements.h"
#include "import/tensorflow/readers.h"
#include "ops/channels.h"
#include "ops/conversion.h"
#include "ops/convolution.h"
#include "ops/convolution_3d.h"
#include "ops/creation.h"
#include "ops/elementwise.h"
#include "ops/gather.h"
#include "ops/join.h"
#include "ops/matmul.h"
#include "ops/normalization.h"
#include "ops/patches.h"
#include "ops/pooling.h"
#include "ops/rearrange.h"
#include "ops/reduction.h"
#include "ops/resize.h"
#include "ops/shape.h"

namespace rp::tensorflow {
namespace {

using ops::Symbol;

bool has_channels_first(const NodeReader& r) { return r.node.text("data_format").starts_with("NC"); }

ValueId transposed(NodeReader& r, ValueId x, const Shape& order) {
  return r.apply(ops::Transpose(), {x, r.integers(order)});
}

// Presents an operator on images or volumes as one with its channels last.
class Spatial {
 public:
  Spatial(NodeReader& r, int rank) : r_(r), rank_(rank), channels_first_(has_channels_first(r)) {
    for (int axis = 0; axis < rank; ++axis) {
      to_last_.push_back(!channels_first_ || axis == 0 ? axis : axis == rank - 1 ? 1 : axis + 1);
      to_first_.push_back(axis == 0 ? 0 : axis == 1 ? rank - 1 : axis - 1);
    }
  }

  bool window_is_input = false;  // Its size and strides are inputs 1 and 2, and not attributes.

  ValueId image(size_t input) const { return channels_first_ ? transposed(r_, r_.in(input), to_last_) : r_.in(input); }
  ValueId image_shape(size_t input) const {
    return channels_first_ ? r_.apply(ops::Gather(), {r_.in(input), r_.integers(to_last_)}) : r_.in(input);
  }

  // `depth` is set for a volume.
  ops::Sliding sliding(WindowAxis* depth = nullptr) {
    ops::Sliding result{.same = r_.node.text("padding") == "SAME"};
    WindowAxis others[2];
    WindowAxis* const axes[] = {&others[0], rank_ == 5 ? depth : &result.window.y,
                                rank_ == 5 ? &result.window.y : &result.window.x,
                                rank_ == 5 ? &result.window.x : &others[1], &others[1]};
    const auto read = [&](const char* name, int64_t WindowAxis::*field, size_t spacing = 1, size_t offset = 0) {
      const std::vector<int64_t> values = integers(name);
      if (values.empty()) return;
      only_spatial_ &= values.size() == spacing * static_cast<size_t>(rank_);
      for (int axis = 0; axis < rank_ && only_spatial_; ++axis) {
        axes[axis]->*field = values[static_cast<size_t>(to_last_[axis]) * spacing + offset];
      }
      only_spatial_ &= others[0].*field == WindowAxis{}.*field && others[1].*field == WindowAxis{}.*field;
    };
    read("ksize", &WindowAxis::size);
    read("ksizes", &WindowAxis::size);
    read("strides", &WindowAxis::stride);
    read("dilations", &WindowAxis::dilation);
    read("rates", &WindowAxis::dilation);
    read("explicit_paddings", &WindowAxis::before, 2, 0);
    read("explicit_paddings", &WindowAxis::after, 2, 1);
    return result;
  }

  Status finish(std::shared_ptr<const Op> op, std::vector<ValueId> inputs, bool gives_image = true) const {
    if (!constant_) return r_.report_missing("with a window that is not constant");
    if (!only_spatial_) return r_.report_missing("with a window over the batch or the channels");
    const bool transposes = channels_first_ && gives_image;
    const ValueId result = transposes ? r_.graph.add_value({}) : r_.outputs[0];
    r_.add_node(std::move(op), std::move(inputs), {result});
    return transposes ? r_.finish(ops::Transpose(), {result, r_.integers(to_first_)}) : Status();
  }

 private:
  std::vector<int64_t> integers(std::string_view name) {
    if (!window_is_input || (name != "ksize" && name != "strides")) return r_.node.integers(name);
    const Value* given = r_.input_value(name == "ksize" ? 1 : 2);
    constant_ &= given != nullptr && given->constant() && is_integer(given->type.data) && given->elements() == rank_;
    std::vector<int64_t> values(constant_ ? static_cast<size_t>(rank_) : 0);
    if (constant_) read_elements(*given, 0, 1, rank_, values.data());
    return values;
  }

  NodeReader& r_;
  int rank_;
  bool channels_first_;
  bool only_spatial_ = true;
  bool constant_ = true;
  Shape to_last_;
  Shape to_first_;
};

template <class O>
Status read_blocks(NodeReader& r) {
  const Spatial spatial(r, 4);
  O op;
  op.block = r.node.integer("block_size");
  return spatial.finish(share(op), {spatial.image(0)});
}

ops::Softmax log_softmax() {
  ops::Softmax op;
  op.logarithm = true;
  return op;
}

}  // namespace

Status read_conv_2d(NodeReader& r, bool depthwise) {
  Spatial spatial(r, 4);
  ops::Convolution op;
  op.sliding = spatial.sliding();
  op.depthwise = depthwise;
  const ValueId weights =
      depthwise ? r.apply(ops::DepthwiseWeights(), {r.in(1)}) : transposed(r, r.in(1), {3, 0, 1, 2});
  return spatial.finish(share(op), {spatial.image(0), weights});
}

Status read_conv_2d_input_gradient(NodeReader& r) {
  Spatial spatial(r, 4);
  ops::TransposedConvolution op;
  op.sliding = spatial.sliding();
  return spatial.finish(share(op), {spatial.image_shape(0), transposed(r, r.in(1), {2, 0, 1, 3}), spatial.image(2)});
}

Status read_conv_2d_weight_gradient(NodeReader& r) {
  Spatial spatial(r, 4);
  ops::WeightGradient op;
  op.sliding = spatial.sliding();
  return spatial.finish(share(op), {spatial.image(0), r.in(1), spatial.image(2)}, false);
}

Status read_conv_3d(NodeReader& r) {
  Spatial spatial(r, 5);
  ops::Convolution3D op;
  op.sliding = spatial.sliding(&op.depth);
  return spatial.finish(share(op), {spatial.image(0), transposed(r, r.in(1), {4, 1, 2, 0, 3})});
}

Status read_conv_3d_input_gradient(NodeReader& r) {
  Spatial spatial(r, 5);
  ops::TransposedConvolution3D op;
  op.sliding = spatial.sliding(&op.depth);
  return spatial.finish(share(op), {spatial.image_shape(0), transposed(r, r.in(1), {3, 1, 2, 0, 4}), spatial.image(2)});
}

Status read_pool(NodeReader& r, Pool::Mode mode) {
  Spatial spatial(r, 4);
  spatial.window_is_input = r.inputs.size() > 1;
  ops::Pooling op;
  op.mode = mode;
  op.sliding = spatial.sliding();
  return spatial.finish(share(op), {spatial.image(0)});
}

Status read_pool_3d(NodeReader& r, Pool::Mode mode) {
  Spatial spatial(r, 5);
  ops::Pooling3D op;
  op.mode = mode;
  op.sliding = spatial.sliding(&op.depth);
  return spatial.finish(share(op), {spatial.image(0)});
}

Status read_image_patches(NodeReader& r) {
  Spatial spatial(r, 4);
  ops::ImagePatches op;
  op.sliding = spatial.sliding();
  return spatial.finish(share(op), r.inputs);
}

Status read_bias_add(NodeReader& r) {
  ops::BiasAdd op;
  op.channels_first = has_channels_first(r);
  return r.finish(op);
}

Status read_bias_gradient(NodeReader& r) {
  ops::ChannelSum op;
  op.channels_first = has_channels_first(r);
  return r.finish(op);
}

Status read_batch_normalization(NodeReader& r) {
  ops::BatchNormalization op;
  op.channels_first = has_channels_first(r);
  op.epsilon = r.node.real("epsilon", 1e-4F);
  op.training = r.node.flag("is_training", true);
  op.new_share = r.node.real("exponential_avg_factor", 1);
  return r.finish(op);
}

// The first form of batch normalisation, which the Inception graphs of 2015 use.
Status read_global_normalization(NodeReader& r) {
  ops::BatchNormalization op;
  op.epsilon = r.node.real("variance_epsilon");
  while (r.outputs.size() < ops::BatchNormalization::kTraits.min_outputs) r.outputs.push_back(r.graph.add_value({}));
  return r.finish(op,
                  {r.in(0), r.node.flag("scale_after_normalization") ? r.in(4) : r.real(1), r.in(3), r.in(1), r.in(2)});
}

// One step of tf.contrib.rnn.LSTMBlockCell.
Status read_lstm_cell(NodeReader& r) {
  enum { kX, kOldCell, kOldOutput, kWeights, kInputPeephole, kForgetPeephole, kOutputPeephole, kBias };
  const auto formula = [&](ops::Formula::Function function, std::vector<ValueId> inputs) {
    return r.apply(ops::Formula(function), std::move(inputs));
  };
  const auto gate = [&](ValueId sum, ValueId cell, size_t peephole) {
    if (r.node.flag("use_peephole"))
      sum = formula([](const Symbol* x) { return x[0] + x[1] * x[2]; }, {sum, cell, r.in(peephole)});
    return formula([](const Symbol* x) { return apply(Opcode::kLogistic, x[0]); }, {sum});
  };
  const auto squashed = [&](ValueId sum) {
    return formula([](const Symbol* x) { return apply(Opcode::kTanh, x[0]); }, {sum});
  };
  ops::Concatenate join;
  join.axis = 1;
  const ValueId products = r.apply(ops::BatchMatMul(), {r.apply(join, {r.in(kX), r.in(kOldOutput)}), r.in(kWeights)});
  std::vector<ValueId> sums(4);
  for (ValueId& sum : sums) sum = r.graph.add_value({});
  r.add_node(share(ops::Split()), {r.integer(1), r.apply(ops::BiasAdd(), {products, r.in(kBias)})}, sums);
  sums[2] = formula([](const Symbol* x) { return x[0] + x[1]; }, {sums[2], r.real(r.node.real("forget_bias", 1))});
  const ValueId input = gate(sums[0], r.in(kOldCell), kInputPeephole);
  const ValueId candidate = squashed(sums[1]);
  const ValueId forget = gate(sums[2], r.in(kOldCell), kForgetPeephole);
  ValueId cell =
      formula([](const Symbol* x) { return x[0] * x[1] + x[2] * x[3]; }, {input, candidate, forget, r.in(kOldCell)});
  if (const float limit = r.node.real("cell_clip", 3); limit > 0) {
    ops::Clip clip;
    clip.range = {-limit, limit};
    cell = r.apply(clip, {cell});
  }
  const ValueId output = gate(sums[3], cell, kOutputPeephole);
  const ValueId shown = squashed(cell);
  const ValueId result = formula([](const Symbol* x) { return x[0] * x[1]; }, {output, shown});
  for (size_t i = 0; const ValueId value : {input, cell, forget, output, candidate, shown, result})
    RP_TRY(r.finish_as(value, i++));
  return {};
}

Status read_local_normalization(NodeReader& r) {
  ops::LocalResponseNormalization op;
  op.radius = r.node.integer("depth_radius", 5);
  op.bias = r.node.real("bias", 1);
  op.alpha = r.node.real("alpha", 1);
  op.beta = r.node.real("beta", 0.5F);
  return r.finish(op);
}

Status read_relu(NodeReader& r, bool at_most_six) {
  ops::Clip op;
  op.range = at_most_six ? Clamp{0, 6} : Clamp{.min = 0};
  return r.finish(op);
}

Status read_leaky_relu(NodeReader& r) {
  ops::LeakyRelu op;
  op.alpha = r.node.real("alpha", 0.2F);
  return r.finish(op);
}

Status read_log_softmax(NodeReader& r) { return r.finish(log_softmax()); }

Status read_cross_entropy(NodeReader& r, bool sparse) {
  const ValueId logarithms = r.apply(log_softmax(), {r.in(0)});
  ValueId labels = r.in(1);
  if (sparse) {
    const ValueId classes = r.apply(ops::Gather(), {r.apply(ops::ShapeOf(), {r.in(0)}), r.integer(1)});
    labels = r.apply(ops::OneHot(), {labels, classes, r.real(1), r.real(0)});
  }
  const auto losses = [](const Symbol* x) { return choose(x[1], -x[0] * x[1], 0); };
  const auto gradient = [](const Symbol* x) { return apply(Opcode::kExp, x[0]) - x[1]; };
  RP_TRY(r.finish_as(r.apply(ops::Reduction(), {r.apply(ops::Formula(losses), {logarithms, labels}), r.integer(-1)})));
  return r.finish_as(r.apply(ops::Formula(gradient), {logarithms, labels}), 1);
}

Status read_resize(NodeReader& r, bool bilinear) {
  ops::ResizeImage op;
  op.bilinear = bilinear;
  op.align_corners = r.node.flag("align_corners");
  op.half_pixel_centers = r.node.flag("half_pixel_centers");
  return r.finish(op, {bilinear ? r.apply(ops::Cast(), {r.in(0)}) : r.in(0), r.in(1)});
}

Status read_space_to_depth(NodeReader& r) { return read_blocks<ops::SpaceToDepth>(r); }

Status read_depth_to_space(NodeReader& r) { return read_blocks<ops::DepthToSpace>(r); }

Status read_square_blocks(NodeReader& r, bool to_batch) {
  const int64_t block = r.node.integer("block_size");
  r.inputs = {r.in(0), r.integers({block, block}), r.in(1)};
  return to_batch ? r.finish(ops::SpaceToBatch()) : r.finish(ops::BatchToSpace());
}

Status read_resample(NodeReader& r, ops::Resample::Method method) {
  constexpr std::string_view kFilters[] = {"lanczos1", "lanczos3", "lanczos5",  "gaussian",
                                           "box",      "triangle", "keyscubic", "mitchellcubic"};
  const auto* filter = std::find(std::begin(kFilters), std::end(kFilters), r.node.text("kernel_type", "lanczos3"));
  if (filter == std::end(kFilters)) return r.report_missing("with this kernel_type");
  ops::Resample op;
  op.method = method;
  op.align_corners = r.node.flag("align_corners");
  op.half_pixel_centers = r.node.flag("half_pixel_centers");
  op.filter = static_cast<ops::Resample::Filter>(filter - kFilters);
  op.antialias = r.node.flag("antialias", true);
  return r.finish(op, {r.apply(ops::Cast(), {r.in(0)}), r.in(1), r.in(2), r.in(3)});
}

Status read_colour(NodeReader& r, ops::ChangeColour::Kind kind) {
  ops::ChangeColour op;
  op.kind = kind;
  return r.finish(op);
}

}  // namespace rp::tensorflow
