#include "primitives/sort.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/elements.h"
#include "base/watch.h"

namespace rp {
namespace {

// An integer that orders as the float does.
int64_t sort_key(double value) {
  if (std::isnan(value)) return INT64_MAX;
  const auto magnitude = std::bit_cast<int64_t>(std::fabs(value));
  return value < 0 ? -magnitude : magnitude;
}

}  // namespace

size_t Sort::scratch_bytes(const Instruction& instruction) const {
  return byte_size(DataType::kInt64, 3 * instruction.inputs[0]->shape.last());
}

Status Sort::run(const Instruction& instruction, void* scratch) const {
  const Operand& input = *instruction.inputs[0];
  const Operand& output = *instruction.outputs[0];
  const int64_t length = input.shape.last();
  const int64_t count = output.shape.last();
  auto* keys = static_cast<int64_t*>(scratch);
  int64_t* order = keys + length;
  auto* reals = reinterpret_cast<double*>(order + length);
  Pacer pacer;
  for (int64_t row = 0, rows = output.elements() / count; row < rows; ++row) {
    RP_TRY(pacer.step(length));
    if (is_float(input.type.data)) {
      read_elements(input, row * length, 1, length, reals);
      std::transform(reals, reals + length, keys, sort_key);
    } else {
      read_elements(input, row * length, 1, length, keys);
    }
    for (int64_t i = 0; i < length; ++i) order[i] = i;
    std::partial_sort(order, order + count, order + length,
                      [keys](int64_t a, int64_t b) { return keys[a] != keys[b] ? keys[a] > keys[b] : a < b; });
    write_elements(output, row * count, 1, count, order);
  }
  return {};
}

Operand* largest_positions(Builder& b, Operand* x, int64_t count, DataType type) {
  if (!is_real(x->type.data) || !is_integer(type)) {
    return b.fail(unsupported("it can't sort {} tensors into {} positions", x->type.data, type));
  }
  if (x->rank() == 0 || count < 0 || count > x->shape.last()) {
    return b.fail(
        invalid_data("shape {} doesn't have {} elements along its last axis; check the inputs", x->shape, count));
  }
  return b.emit(Sort{}, {x}, type, x->shape.with(x->rank() - 1, count));
}

}  // namespace rp
