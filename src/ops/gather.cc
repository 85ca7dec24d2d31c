#include "ops/gather.h"

#include <algorithm>

#include "graph/lowering.h"
#include "primitives/copy.h"
#include "primitives/elementwise.h"
#include "primitives/gather.h"

namespace rp::ops {

Status Gather::lower(Lowering& b) const {
  Operand* x = b.in(0);
  Operand* indices = b.in(1);
  int resolved = 0;
  RP_TRY(b.in(2) != nullptr ? b.read_axis(2, x->rank(), resolved) : resolve_axis(axis, x->rank(), resolved));
  const int64_t shared = batch_dims < 0 ? batch_dims + indices->rank() : batch_dims;
  if (shared < 0 || shared > std::min(resolved, indices->rank()) ||
      x->shape.slice(0, static_cast<int>(shared)) != indices->shape.slice(0, static_cast<int>(shared))) {
    return invalid_data("{} and indices of shape {} don't share {} batch dimensions before axis {}", x->shape,
                        indices->shape, batch_dims, resolved);
  }
  return b.finish(gather_along(b, x, resolved, indices, static_cast<int>(shared)));
}

Status GatherNd::lower(Lowering& b) const {
  RP_TRY(b.expect_rank(1, 1, kMaxRank));
  return b.finish(gather_slices(b, b.in(0), b.in(1)));
}

Status EmbeddingLookup::lower(Lowering& b) const {
  RP_TRY(b.expect_rank(1, 1, kMaxRank));
  Operand* indices = b.in(0);
  Operand* table = b.in(1);
  const TensorType type = b.output_type(0, table->type);
  Operand* rows = gather_along(b, table, 0, indices);
  if (!is_float(type.data)) return b.finish(rows);
  const ChannelQuantization* channels = table->type.channels.get();
  if (channels == nullptr) {
    // As with all weights of operators on floats, the stored bytes are signed and centred on zero.
    const bool old_form = table->type.data == DataType::kUint8;
    return b.finish(convert(b, old_form ? b.reinterpret(rows, {DataType::kInt8, table->type.scale, 0}) : rows, type));
  }
  if (channels->axis != 0 || std::ssize(channels->scales) != table->shape[0]) {
    return unsupported("its table has scales along axis {}; quantise it by row", channels->axis);
  }
  const Shape column = Shape::filled(table->rank(), 1).with(0, table->shape[0]);
  const auto of_rows = [&](DataType data, const void* values) {
    return gather_along(b, b.constant(data, column, values), 0, indices);
  };
  Operand* centred =
      binary(b, Opcode::kSub, rows, of_rows(DataType::kInt32, channels->zero_points.data()), DataType::kFloat32);
  return b.finish(binary(b, Opcode::kMul, centred, of_rows(DataType::kFloat32, channels->scales.data()), type));
}

Status ReverseSequence::lower(Lowering& b) const {
  Operand* x = b.in(0);
  int sequence = 0;
  int batch = 0;
  RP_TRY(resolve_axis(sequence_axis, x->rank(), sequence));
  RP_TRY(resolve_axis(batch_axis, x->rank(), batch));
  if (sequence == batch || b.in(1)->shape != Shape{x->shape[batch]}) {
    return invalid_data("lengths of shape {} don't fit axes {} and {} of {}", b.in(1)->shape, batch, sequence,
                        x->shape);
  }
  Expression e;
  const int step = e.input(0);
  const int length = e.input(1);
  const int last = e.apply(Opcode::kSub, length, e.constant(1));
  const int mirrored = e.apply(Opcode::kSub, last, step);
  e.apply(Opcode::kSelect, e.apply(Opcode::kLess, step, length), mirrored, step);
  Operand* steps = b.sequence(DataType::kInt32, x->shape[sequence]);
  Operand* sources = elementwise(b, std::move(e), {steps, b.reshape(b.in(1), {x->shape[batch], 1})}, DataType::kInt32);
  Operand* batches_first = move_axis(b, x, batch, 0);
  Operand* reversed = gather_along(b, batches_first, sequence < batch ? sequence + 1 : sequence, sources, 1);
  return b.finish(move_axis(b, reversed, 0, batch));
}

}  // namespace rp::ops
