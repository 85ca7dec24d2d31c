#include "primitives/gather.h"

#include <cstring>

#include "base/elements.h"
#include "base/watch.h"

namespace rp {

Status Gather::run(const Instruction& instruction, void* /*scratch*/) const {
  const Operand& input = *instruction.inputs[0];
  const auto slice_bytes = static_cast<int64_t>(byte_size(input.type.data, inner));
  const int64_t slices = indexed.elements();
  Pacer pacer;
  for (int64_t batch = 0; batch < batches; ++batch) {
    for (int64_t pick = 0; pick < count; ++pick) {
      RP_TRY(pacer.step(1 + outer * inner));
      int64_t slice = 0;
      for (int axis = 0; axis < indexed.rank(); ++axis) {
        const int64_t index = integer_at(*instruction.inputs[1], (batch * count + pick) * indexed.rank() + axis);
        if (index < 0 || index >= indexed[axis]) return index_out_of_range(index, indexed[axis]);
        slice = slice * indexed[axis] + index;
      }
      for (int64_t block = batch * outer; block < (batch + 1) * outer; ++block) {
        std::memcpy(instruction.outputs[0]->as<std::byte>() + (block * count + pick) * slice_bytes,
                    input.as<std::byte>() + (block * slices + slice) * slice_bytes, static_cast<size_t>(slice_bytes));
      }
    }
  }
  return {};
}

Operand* gather(Builder& b, Gather attributes, Operand* x, Operand* indices, const Shape& shape) {
  if (!is_integer(indices->type.data))
    return b.fail(invalid_model("its indices are {}, not integers", indices->type.data));
  if (!b.check(shape.validate())) return b.failure();
  const Gather& g = attributes;
  if (x->elements() != g.batches * g.outer * g.indexed.elements() * g.inner ||
      indices->elements() != g.batches * g.count * g.indexed.rank() ||
      shape.elements() != g.batches * g.outer * g.count * g.inner) {
    return b.fail(invalid_data("indices of shape {} don't fit an input of shape {}", indices->shape, x->shape));
  }
  return b.emit(std::move(attributes), {x, indices}, x->type.channels ? x->type.data : x->type, shape);
}

Operand* gather_along(Builder& b, Operand* x, int axis, Operand* indices, int batch_axes) {
  if (b.failed()) return b.failure();
  const Shape picks = indices->shape.slice(batch_axes, indices->rank());
  const Shape rest = x->shape.slice(axis + 1, x->rank());
  Gather step;
  step.batches = x->shape.product(0, batch_axes);
  step.outer = x->shape.product(batch_axes, axis);
  step.indexed = {x->shape[axis]};
  step.count = picks.elements();
  step.inner = rest.elements();
  Shape shape = x->shape.slice(0, axis);
  shape.append(picks);
  shape.append(rest);
  return gather(b, step, x, indices, shape);
}

Operand* gather_slices(Builder& b, Operand* x, Operand* indices) {
  if (indices->shape.last() > x->rank()) {
    return b.fail(invalid_data("indices of shape {} name more axes than {} has", indices->shape, x->shape));
  }
  const auto depth = static_cast<int>(indices->shape.last());
  Shape shape = indices->shape.slice(0, indices->rank() - 1);
  Gather step;
  step.indexed = x->shape.slice(0, depth);
  step.count = shape.elements();
  step.inner = x->shape.product(depth, x->rank());
  shape.append(x->shape.slice(depth, x->rank()));
  return gather(b, step, x, indices, shape);
}

}  // namespace rp
