#include "import/tflite/readers.h"

#include "ops/identity.h"
#include "ops/join.h"
#include "ops/pad.h"
#include "ops/rearrange.h"
#include "ops/shape.h"
#include "ops/slice.h"

namespace rp::tflite {
namespace {

// RESHAPE's second input beats its options only if it is a vector of int32. Without options it may also be of another
// type, or computed and of a rank that the file doesn't give.
bool counts_as_shape(const Value& input, bool has_options) {
  if (has_options) return input.type.data == DataType::kInt32 && input.rank() == 1;
  return input.rank() == 1 || (input.rank() == 0 && !input.constant());
}

}  // namespace

Status read_reshape(OperatorReader& r) {
  enum { kNewShape };
  const auto dims = r.options(OptionsType::kReshape).array<int32_t>(kNewShape).to_vector();
  if (r.in(1) == kNoValue || !counts_as_shape(*r.input_value(1), !dims.empty())) {
    const bool scalar = dims.size() == 1 && dims[0] == 0;  // An old spelling.
    r.inputs.resize(2, kNoValue);
    RP_TRY(r.add_constant(DataType::kInt32, {scalar ? 0 : std::ssize(dims)}, dims.data(), r.inputs[1]));
  }
  return r.finish(ops::Reshape{});
}

Status read_squeeze(OperatorReader& r) {
  enum { kAxes };
  ops::Squeeze op;
  op.axes = r.options(OptionsType::kSqueeze).array<int32_t>(kAxes).to_vector<int64_t>();
  return r.finish(std::move(op));
}

Status read_concatenation(OperatorReader& r) {
  enum { kAxis };
  ops::Concatenate op;
  op.axis = r.options(OptionsType::kConcatenation).get<int32_t>(kAxis);
  return r.finish(std::move(op));
}

Status read_pack(OperatorReader& r) {
  enum { kCount, kAxis };
  ops::Pack op;
  op.axis = r.options(OptionsType::kPack).get<int32_t>(kAxis);
  return r.finish(std::move(op));
}

Status read_unpack(OperatorReader& r) {
  enum { kCount, kAxis };
  ops::Unpack op;
  op.axis = r.options(OptionsType::kUnpack).get<int32_t>(kAxis);
  return r.finish(std::move(op));
}

Status read_strided_slice(OperatorReader& r) {
  enum { kBeginMask, kEndMask, kEllipsisMask, kNewAxisMask, kShrinkMask, kOffset };
  const Table options = r.options(OptionsType::kStridedSlice);
  const ops::SliceMasks masks{options.get<uint32_t>(kBeginMask), options.get<uint32_t>(kEndMask),
                              options.get<uint32_t>(kEllipsisMask), options.get<uint32_t>(kNewAxisMask),
                              options.get<uint32_t>(kShrinkMask)};
  ops::StridedSlice op;
  op.masks = masks;
  op.end_is_offset = options.flag(kOffset);
  return r.finish(std::move(op));
}

Status read_mirror_pad(OperatorReader& r) {
  enum { kRepeatsEdge };
  ops::MirrorPad op;
  op.repeats_edge = r.options(OptionsType::kMirrorPad).flag(kRepeatsEdge);
  return r.finish(std::move(op));
}

Status read_space_to_depth(OperatorReader& r) {
  enum { kBlock };
  ops::SpaceToDepth op;
  op.block = r.options(OptionsType::kSpaceToDepth).get<int32_t>(kBlock);
  return r.finish(std::move(op));
}

Status read_depth_to_space(OperatorReader& r) {
  enum { kBlock };
  ops::DepthToSpace op;
  op.block = r.options(OptionsType::kDepthToSpace).get<int32_t>(kBlock);
  return r.finish(std::move(op));
}

// Sparse tensors are dense once they are read. The result is a constant at once, for the passes that precede folding.
Status read_densify(OperatorReader& r) {
  const Value* dense = r.input_value(0);
  if (dense == nullptr || !dense->constant() || r.outputs.size() != 1) return r.finish(ops::Identity{});
  Value& output = r.graph.value(r.outputs[0]);
  if (output.type != dense->type || output.constant()) return r.finish(ops::Identity{});
  static_cast<Tensor&>(output) = *dense;
  output.storage = dense->storage;
  return {};
}

}  // namespace rp::tflite
