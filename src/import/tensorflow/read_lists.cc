#include "import/tensorflow/readers.h"

namespace rp::tensorflow {
namespace {

using WriteMode = ops::ListWrite::Mode;

ValueId input_at(const NodeReader& r, int position) {
  return position == kAbsent ? kNoValue : r.in(static_cast<size_t>(position));
}

// Older operators have the shape as an attribute.
ValueId element_shape_of(NodeReader& r, int position) {
  if (position != kAbsent) return input_at(r, position);
  Shape shape;
  if (r.node.shape("element_shape", shape)) return r.integers(shape);
  if (!r.node.shape("element_shape_except0", shape)) return kNoValue;
  shape.insert(0, -1);
  return r.integers(shape);
}

ops::ListCreate list_of(const NodeReader& r) {
  ops::ListCreate op;
  op.element_type = r.node.type("element_dtype", r.node.type("dtype"));
  return op;
}

ops::ListWrite list_write(WriteMode mode, bool grows) {
  ops::ListWrite op;
  op.mode = mode;
  op.grows = grows;
  return op;
}

}  // namespace

Status read_list_create(NodeReader& r, int length, int element_shape) {
  return r.finish(list_of(r), {input_at(r, length), element_shape_of(r, element_shape)});
}

Status read_list_fill(NodeReader& r, WriteMode mode, int place, int element_shape, int length) {
  ValueId size = input_at(r, length);
  if (size != kNoValue) size = r.apply(ops::Formula([](const ops::Symbol* x) { return larger(x[0], 0); }), {size});
  const ValueId empty = r.apply(list_of(r), {size, element_shape_of(r, element_shape)});
  return r.finish(list_write(mode, true), {empty, r.in(0), input_at(r, place)});
}

Status read_list_write(NodeReader& r, WriteMode mode, int value, int place, int flow) {
  const bool grows = r.node.flag("resize_if_index_out_of_bounds") || (mode == WriteMode::kScatter && flow == kAbsent);
  return r.finish(list_write(mode, grows), {r.in(0), input_at(r, value), input_at(r, place), input_at(r, flow)});
}

Status read_list_read(NodeReader& r, ops::ListRead::Mode mode, int place, int element_shape, int flow) {
  ops::ListRead op;
  op.mode = mode;
  op.required_length = r.node.integer("num_elements", -1);
  if (mode == ops::ListRead::Mode::kPop) std::swap(r.outputs[0], r.outputs[1]);
  return r.finish(op, {r.in(0), input_at(r, place), element_shape_of(r, element_shape), input_at(r, flow)});
}

Status read_list_element_shape(NodeReader& r) {
  ops::ListElementShape op;
  op.type = r.node.type("shape_type", DataType::kInt32);
  return r.finish(op);
}

Status read_array_create(NodeReader& r) {
  ops::ListCreate op = list_of(r);
  op.is_array = true;
  op.grows = r.node.flag("dynamic_size");
  r.declare_output(0, DataType::kResource);  // The first two generations call their handles strings.
  return r.finish(op, {r.in(0), element_shape_of(r, kAbsent)});
}

}  // namespace rp::tensorflow
