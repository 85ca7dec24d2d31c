#include "primitives/scatter.h"

#include <algorithm>
#include <cstring>

#include "base/elements.h"
#include "base/integer.h"
#include "base/watch.h"

namespace rp {
namespace {

using Combine = Scatter::Combine;

// `Wrapping` is unsigned for integers.
template <class T, class Wrapping>
void combine_slice(Combine combine, const Tensor& output, int64_t to, const Tensor& updates, int64_t from,
                   int64_t count) {
  constexpr int64_t kChunk = 64;
  T present[kChunk];
  T given[kChunk];
  for (int64_t start = 0; start < count; start += kChunk) {
    const int64_t length = std::min(kChunk, count - start);
    read_elements(output, to + start, 1, length, present);
    read_elements(updates, from + start, 1, length, given);
    for (int64_t i = 0; i < length; ++i) {
      const auto x = static_cast<Wrapping>(present[i]);
      const auto y = static_cast<Wrapping>(given[i]);
      present[i] = combine == Combine::kMax   ? std::max(present[i], given[i])
                   : combine == Combine::kMin ? std::min(present[i], given[i])
                                              : static_cast<T>(combine == Combine::kAdd ? x + y : x * y);
    }
    write_elements(output, to + start, 1, length, present);
  }
}

// For segment sums, which graph networks live on.
void add_floats(const float* updates, int64_t count, float* sums) {
  using Four [[gnu::vector_size(16), gnu::aligned(4), gnu::may_alias]] = float;
  int64_t i = 0;
  for (; i + 4 <= count; i += 4) *reinterpret_cast<Four*>(sums + i) += *reinterpret_cast<const Four*>(updates + i);
  for (; i < count; ++i) sums[i] += updates[i];
}

}  // namespace

Status Scatter::run(const Instruction& instruction, void* /*scratch*/) const {
  const Operand& base = *instruction.inputs[0];
  const Operand& indices = *instruction.inputs[1];
  const Operand& updates = *instruction.inputs[2];
  const Operand& output = *instruction.outputs[0];
  const DataType type = output.type.data;
  if (output.data != base.data) std::memcpy(output.data, base.data, output.bytes());
  Pacer pacer;
  for (int64_t pick = 0; pick < count; ++pick) {
    RP_TRY(pacer.step(1 + inner));
    int64_t slice = 0;
    for (int axis = 0; axis < indexed.rank() && slice >= 0; ++axis) {
      const int64_t at = pick * indexed.rank() + axis;
      const int64_t index = indices.type.data == DataType::kInt32   ? indices.as<int32_t>()[at]
                            : indices.type.data == DataType::kInt64 ? indices.as<int64_t>()[at]
                                                                    : integer_at(indices, at);
      const bool inside = index >= 0 && index < indexed[axis];
      if (!inside && outside != Outside::kSkip && (index >= 0 || outside == Outside::kFail)) {
        return index_out_of_range(index, indexed[axis]);
      }
      slice = inside ? slice * indexed[axis] + index : -1;
    }
    if (slice < 0) continue;
    if (combine == Combine::kReplace) {
      std::memcpy(output.as<std::byte>() + byte_size(type, slice * inner),
                  updates.as<std::byte>() + byte_size(type, pick * inner), byte_size(type, inner));
    } else if (combine == Combine::kAdd && type == DataType::kFloat32) {
      add_floats(updates.as<float>() + pick * inner, inner, output.as<float>() + slice * inner);
    } else if (is_float(type)) {
      combine_slice<double, double>(combine, output, slice * inner, updates, pick * inner, inner);
    } else {
      combine_slice<int64_t, uint64_t>(combine, output, slice * inner, updates, pick * inner, inner);
    }
  }
  return {};
}

Operand* scatter(Builder& b, Scatter attributes, Operand* base, int depth, Operand* indices, Operand* updates) {
  const DataType type = base->type.data;
  if (!is_integer(indices->type.data) || updates->type.data != type ||
      (attributes.combine != Combine::kReplace && !is_real(type))) {
    return b.fail(invalid_model("it can't update {} with {} at {} indices; export the model again", type,
                                updates->type.data, indices->type.data));
  }
  Scatter& s = attributes;
  if (depth <= base->rank()) {
    s.indexed = base->shape.slice(0, depth);
    s.inner = base->shape.product(depth, base->rank());
    s.count = depth > 0 ? indices->elements() / depth : updates->elements() / std::max<int64_t>(s.inner, 1);
  }
  if (depth > base->rank() || indices->elements() != s.count * depth ||
      updates->elements() != saturating_mul(s.count, s.inner)) {
    return b.fail(invalid_data("indices of shape {} and updates of shape {} don't fit shape {}; check the inputs",
                               indices->shape, updates->shape, base->shape));
  }
  return b.emit(std::move(attributes), {base, indices, updates}, base->type, base->shape);
}

}  // namespace rp
