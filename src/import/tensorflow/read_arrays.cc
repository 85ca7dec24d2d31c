#include "base/elements.h"
#include "import/tensorflow/readers.h"
#include "ops/control_flow.h"
#include "ops/conversion.h"
#include "ops/creation.h"
#include "ops/elementwise.h"
#include "ops/functions.h"
#include "ops/gather.h"
#include "ops/identity.h"
#include "ops/join.h"
#include "ops/pad.h"
#include "ops/placement.h"
#include "ops/ragged.h"
#include "ops/reduction.h"
#include "ops/scatter.h"
#include "ops/search.h"
#include "ops/sequences.h"
#include "ops/shape.h"
#include "ops/slice.h"

namespace rp::tensorflow {
namespace {

using ops::Symbol;

ValueId ones_like(NodeReader& r, ValueId x) {
  return r.apply(ops::Formula(ops::functions::plus_one), {r.apply(ops::ZerosLike(), {x})});
}

ops::ShapeOf shape_of(const NodeReader& r) {
  ops::ShapeOf op;
  op.type = r.node.type("out_type", DataType::kInt32);
  return op;
}

ValueId zeros(NodeReader& r, ValueId shape, DataType type) {
  return r.apply(ops::Fill(), {shape, r.constant(type, {}, nullptr)});
}

ops::SliceMasks slice_masks(const NodeReader& r) {
  const auto mask = [&](const char* name) { return static_cast<uint32_t>(r.node.integer(name)); };
  return {mask("begin_mask"), mask("end_mask"), mask("ellipsis_mask"), mask("new_axis_mask"), mask("shrink_axis_mask")};
}

bool holds_only(const Value* value, double number) {
  return value == nullptr ||
         (value->constant() && value->elements() == 1 && is_real(value->type.data) && real_at(*value, 0) == number);
}

}  // namespace

Status read_identity(NodeReader& r) {
  for (size_t i = 0; i < r.outputs.size(); ++i) RP_TRY(r.finish_as(r.in(i), i));
  return {};
}

Status read_nothing(NodeReader& /*r*/) { return {}; }

Status read_assert(NodeReader& r) {
  ops::Assert op;
  op.shown_elements = r.node.integer("summarize", op.shown_elements);
  return r.finish(op);
}

Status read_ensure_shape(NodeReader& r) {
  ops::EnsureShape op;
  return r.node.shape("shape", op.shape) ? r.finish(op) : read_identity(r);
}

Status read_shape_of(NodeReader& r) {
  const auto op = share(shape_of(r));
  for (size_t i = 0; i < r.outputs.size(); ++i) r.add_node(op, {r.in(i)}, {r.outputs[i]});
  return {};
}

Status read_size(NodeReader& r) {
  ops::Reduction product;
  product.mode = Reduce::Mode::kProduct;
  return r.finish(product, {r.apply(shape_of(r), {r.in(0)}), r.integer(0)});
}

Status read_ones_like(NodeReader& r) { return r.finish_as(ones_like(r, r.in(0))); }

Status read_squeeze(NodeReader& r) {
  ops::Squeeze op;
  op.axes = r.node.integers("squeeze_dims");
  return r.finish(std::move(op));
}

Status read_concat(NodeReader& r, bool axis_is_first) {
  const size_t position = axis_is_first ? 0 : r.inputs.size() - 1;
  const ValueId axis = r.in(position);
  if (axis == kNoValue) return invalid_model("it has no axis; export the model again");
  r.inputs.erase(r.inputs.begin() + static_cast<ptrdiff_t>(position));
  const Value& value = r.graph.value(axis);
  if (value.constant() && value.elements() == 1 && is_integer(value.type.data)) {
    ops::Concatenate fixed;
    fixed.axis = integer_at(value, 0);
    return r.finish(fixed);
  }
  r.inputs.insert(r.inputs.begin(), axis);
  return r.finish(ops::ConcatenateAlong());
}

Status read_pack(NodeReader& r) {
  ops::Pack op;
  op.axis = r.node.integer("axis");
  return r.finish(op);
}

Status read_unpack(NodeReader& r) {
  ops::Unpack op;
  op.axis = r.node.integer("axis");
  return r.finish(op);
}

Status read_strided_slice(NodeReader& r) {
  ops::StridedSlice op;
  op.masks = slice_masks(r);
  return r.finish(op);
}

Status read_slice_update(NodeReader& r) {
  ops::SetStridedSlice op;
  op.masks = slice_masks(r);
  return r.finish(op);
}

Status read_slice_gradient(NodeReader& r) {
  if (!r.inputs.empty()) r.inputs[0] = zeros(r, r.in(0), r.node.type("T"));
  return read_slice_update(r);
}

Status read_empty(NodeReader& r) { return r.finish_as(zeros(r, r.in(0), r.node.type("dtype"))); }

Status read_mirror_pad(NodeReader& r) {
  ops::MirrorPad op;
  op.repeats_edge = r.node.text("mode") == "SYMMETRIC";
  return r.finish(op);
}

Status read_gather(NodeReader& r) {
  ops::Gather op;
  op.batch_dims = r.node.integer("batch_dims");
  return r.finish(op);
}

Status read_reverse_sequence(NodeReader& r) {
  ops::ReverseSequence op;
  op.sequence_axis = r.node.integer("seq_dim");
  op.batch_axis = r.node.integer("batch_dim");
  return r.finish(op);
}

Status read_one_hot(NodeReader& r) {
  ops::OneHot op;
  op.axis = r.node.integer("axis", -1);
  return r.finish(op);
}

Status read_scatter_into(NodeReader& r, Scatter::Combine combine, bool negated) {
  ops::ScatterInto op;
  op.combine = combine;
  ops::Unary negate;
  negate.opcode = Opcode::kNeg;
  return r.finish(op, {r.in(0), r.in(1), negated ? r.apply(negate, {r.in(2)}) : r.in(2)});
}

Status read_scatter_rows(NodeReader& r, Scatter::Combine combine, bool negated) {
  r.inputs = {r.in(0), r.apply(ops::ExpandDims(), {r.in(1), r.integer(-1)}), r.in(2)};
  return read_scatter_into(r, combine, negated);
}

Status read_invert_permutation(NodeReader& r) {
  ops::CumulativeSum count;
  count.exclusive = true;
  const ValueId positions = r.apply(count, {ones_like(r, r.in(0)), r.integer(0)});
  return r.finish(ops::ScatterInto(), {positions, r.in(0), positions});
}

Status read_diagonal(NodeReader& r, Diagonal kind) {
  const bool is_main = holds_only(r.input_value(kind == Diagonal::kSet ? 2 : 1), 0);
  const bool is_plain =
      kind != Diagonal::kMake ||
      (holds_only(r.input_value(2), -1) && holds_only(r.input_value(3), -1) && holds_only(r.input_value(4), 0));
  if (!is_main || !is_plain) return r.report_missing("with other diagonals, sizes or padding");
  if (kind == Diagonal::kSet) return r.finish(ops::MatrixSetDiagonal(), {r.in(0), r.in(1)});
  r.inputs = {r.in(0)};
  return kind == Diagonal::kMake ? r.finish(ops::MatrixDiagonal()) : r.finish(ops::MainDiagonal());
}

Status read_top_k(NodeReader& r) {
  r.declare_output(1, r.node.type("index_type", DataType::kInt32));
  return r.finish(ops::TopK(), {r.in(0), r.node.has("k") ? r.integer(r.node.integer("k")) : r.in(1)});
}

Status read_set_difference(NodeReader& r) {
  r.declare_output(1, r.node.type("out_idx", DataType::kInt32));
  return r.finish(ops::SetDifference());
}

Status read_unique(NodeReader& r) {
  ops::Unique op;
  op.index_type = r.node.type("out_idx", DataType::kInt32);
  return r.finish(op);
}

Status read_bucketize(NodeReader& r) {
  ops::Bucketize op;
  op.boundaries = r.node.reals("boundaries");
  return r.finish(std::move(op));
}

Status read_bincount(NodeReader& r, bool by_row) {
  ops::CountBins op;
  op.by_row = by_row;
  op.binary = r.node.flag("binary_output");
  return r.finish(op);
}

Status read_segments(NodeReader& r, Segments segments, Scatter::Combine combine, Divisor divisor) {
  const bool sparse = segments == Segments::kSparse;
  const ValueId slices = sparse ? r.apply(ops::Gather(), {r.in(0), r.in(1)}) : r.in(0);
  const ValueId ids = r.in(sparse ? 2 : 1);
  ValueId count = r.in(sparse ? 3 : 2);
  if (count == kNoValue) count = r.apply(ops::SegmentCount(), {ids});
  ops::SegmentReduction op;
  op.combine = combine;
  const ValueId result = r.apply(op, {slices, ids, count});
  const bool is_extreme = combine == Scatter::Combine::kMax || combine == Scatter::Combine::kMin;
  if (divisor == Divisor::kNone && (!is_extreme || segments == Segments::kUnsorted)) return r.finish_as(result);
  // An empty segment gives 0.
  ops::Formula::Function finish = [](const Symbol* x) { return choose(x[1], x[0], 0); };
  if (divisor == Divisor::kCount) finish = [](const Symbol* x) { return x[0] / larger(x[1], 1); };
  if (divisor == Divisor::kRootOfCount)
    finish = [](const Symbol* x) { return x[0] * apply(Opcode::kRsqrt, larger(x[1], 1)); };
  return r.finish(ops::Formula(finish), {result, r.apply(ops::SegmentReduction(), {ones_like(r, slices), ids, count})});
}

Status read_ragged_to_dense(NodeReader& r) {
  using Partition = ops::RaggedToDense::Partition;
  ops::RaggedToDense op;
  for (const std::string_view kind : r.node.texts("row_partition_types")) {
    if (kind != "FIRST_DIM_SIZE" && kind != "ROW_SPLITS" && kind != "VALUE_ROWIDS") {
      return r.report_missing(format("with rows given as {}", Quoted{kind}));
    }
    op.partitions.push_back(kind == "ROW_SPLITS"     ? Partition::kRowSplits
                            : kind == "VALUE_ROWIDS" ? Partition::kRowOfEach
                                                     : Partition::kRowCount);
  }
  return r.finish(std::move(op));
}

Status read_ragged_gather(NodeReader& r) {
  if (r.inputs.size() < 3 || r.outputs.size() + 1 != r.inputs.size()) {
    return r.report_missing("with indices that are not a vector");
  }
  const size_t ragged = r.inputs.size() - 2;
  ValueId picked = r.inputs.back();
  for (size_t axis = 0; axis < ragged; ++axis) {
    const ValueId elements = r.graph.add_value({});
    r.add_node(share(ops::PickRows()), {r.in(axis), picked}, {r.outputs[axis], elements});
    picked = elements;
  }
  return r.finish_as(r.apply(ops::Gather(), {r.in(ragged), picked}), ragged);
}

Status read_ragged_to_sparse(NodeReader& r) {
  r.add_node(share(ops::RaggedPositions()), r.inputs, {r.outputs[0], r.outputs[2]});
  return r.finish_as(r.apply(ops::Reshape(), {r.in(r.inputs.size() - 1), r.integers({-1})}), 1);
}

Status read_search(NodeReader& r, bool after_equals) {
  ops::SearchSorted op;
  op.after_equals = after_equals;
  r.declare_output(0, r.node.type("out_type", DataType::kInt32));
  return r.finish(op);
}

Status read_unique_with_counts(NodeReader& r) {
  ops::Unique op;
  op.index_type = r.node.type("out_idx", DataType::kInt32);
  r.add_node(share(op), r.inputs, {r.outputs[0], r.outputs[1]});
  const ValueId count = r.apply(ops::Gather(), {r.apply(ops::ShapeOf(), {r.outputs[0]}), r.integer(0)});
  return r.finish_as(r.apply(ops::SegmentReduction(), {ones_like(r, r.outputs[1]), r.outputs[1], count}), 2);
}

}  // namespace rp::tensorflow
