#include "primitives/matmul.h"

#include "base/elements.h"
#include "base/watch.h"

namespace rp {
namespace {

// Doubles can't hold the products of wide integers, and sums of those wrap in TensorFlow.
void store_wrapped_sum(const Instruction& instruction, int64_t x, int64_t weight, int64_t weight_step, int64_t result) {
  uint64_t sum = 0;
  for (int64_t i = 0; i < instruction.inputs[0]->shape.last(); ++i) {
    sum += static_cast<uint64_t>(integer_at(*instruction.inputs[0], x + i)) *
           static_cast<uint64_t>(integer_at(*instruction.inputs[1], weight + i * weight_step));
  }
  set_integer(*instruction.outputs[0], result, static_cast<int64_t>(sum));
}

}  // namespace

int64_t matrix_index(const Shape& operand, const Shape& output, int64_t batch) {
  int64_t index = 0;
  int64_t stride = 1;
  for (int back = 3; back <= operand.rank(); ++back) {
    const int64_t size = operand[operand.rank() - back];
    const int64_t extent = output[output.rank() - back];
    if (size != 1) index += batch % extent * stride;
    batch /= extent;
    stride *= size;
  }
  return index;
}

size_t MatMul::scratch_bytes(const Instruction& instruction) const { return WideOperands::scratch_bytes(instruction); }

Status MatMul::run(const Instruction& instruction, void* scratch) const {
  const Shape& in = instruction.inputs[0]->shape;
  const Shape& out = instruction.outputs[0]->shape;
  const int64_t rows = out[out.rank() - 2];
  const int64_t columns = out.last();
  const int64_t depth = in.last();
  const DataType type = instruction.outputs[0]->type.data;
  const bool wraps = (type == DataType::kInt32 || type == DataType::kInt64) &&
                     instruction.inputs[0]->type == TensorType(type) &&
                     instruction.inputs[1]->type == TensorType(type) && instruction.inputs[2] == nullptr &&
                     !activation.limits_anything();
  const WideOperands wide(instruction, dynamic, in.product(0, in.rank() - 1), scratch);
  Pacer pacer;
  for (int64_t batch = 0, batches = out.product(0, out.rank() - 2); batch < batches; ++batch) {
    const int64_t matrix = matrix_index(instruction.inputs[1]->shape, out, batch);
    const double* weights = wide.weights() + matrix * depth * columns;
    for (int64_t row = 0; row < rows; ++row) {
      const int64_t source = matrix_index(in, out, batch) * rows + row;
      const double* x = wide.x() + source * depth;
      for (int64_t column = 0; column < columns; ++column) {
        RP_TRY(pacer.step(1 + depth));
        if (wraps) {
          const int64_t first = matrix * depth * columns + column * (transposed_weights ? depth : 1);
          store_wrapped_sum(instruction, source * depth, first, transposed_weights ? 1 : columns,
                            (batch * rows + row) * columns + column);
          continue;
        }
        const double sum =
            transposed_weights ? dot(x, weights + column * depth, depth) : dot(x, weights + column, depth, columns);
        wide.finish((batch * rows + row) * columns + column, sum, source, column, activation);
      }
    }
  }
  return {};
}

Operand* matmul(Builder& b, MatMul attributes, Operand* x, Operand* weights, Operand* bias, const TensorType& type) {
  const int rank = weights->rank();
  const int column_axis = attributes.transposed_weights ? rank - 2 : rank - 1;
  const int depth_axis = attributes.transposed_weights ? rank - 1 : rank - 2;
  if (x->rank() < 2 || rank < 2 || x->shape.last() != weights->shape[depth_axis]) {
    return b.fail(invalid_data("{} can't be multiplied by {}{}; check the shapes of the model's inputs", x->shape,
                               weights->shape, attributes.transposed_weights ? " transposed" : ""));
  }
  Shape shape;
  b.check(broadcast_shapes(x->shape.slice(0, x->rank() - 2), weights->shape.slice(0, rank - 2), shape));
  shape.append({x->shape[x->rank() - 2], weights->shape[column_axis]});
  b.check(check_linear_operands(*x, *weights, bias, type, column_axis, shape.last()));
  attributes.dynamic = effective_mode(attributes.dynamic, *x, *weights);
  return b.emit(std::move(attributes), {x, weights, bias}, type, shape);
}

}  // namespace rp
