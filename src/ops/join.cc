#include "ops/join.h"

#include <algorithm>

#include "base/integer.h"
#include "graph/lowering.h"
#include "primitives/copy.h"
#include "primitives/elementwise.h"

namespace rp::ops {
namespace {

Status split(Lowering& b, Operand* x, int axis, const std::vector<int64_t>& sizes) {
  int64_t start = 0;
  for (size_t i = 0; i < sizes.size(); start += sizes[i++]) b.set_output(i, slice(b, x, axis, start, sizes[i]));
  return {};
}

Status misfit(const Lowering& b, const Operand& x, int axis) {
  return invalid_data("axis {} of {} can't be split into the {} parts asked for; check the model's input shape", axis,
                      x.shape, b.output_count());
}

}  // namespace

Status Concatenate::lower(Lowering& b) const {
  int resolved = 0;
  std::vector<Operand*> parts = b.inputs();
  // Scalars join as vectors of one element.
  RP_TRY(resolve_axis(axis, std::max(parts[0]->rank(), 1), resolved));
  const TensorType type = b.output_type(0, parts[0]->type);
  for (Operand*& part : parts) {
    if (part->rank() == 0) part = b.reshape(part, {1});
    if (type.scale != 0 && part->type.scale != 0 && element_bits(type.data) <= 16) part = convert(b, part, type);
  }
  return b.finish(concatenate(b, parts, resolved));
}

Status ConcatenateAlong::lower(Lowering& b) const {
  int axis = 0;
  RP_TRY(b.read_axis(0, b.in(1)->rank(), axis));
  return b.finish(concatenate(b, std::span(b.inputs()).subspan(1), axis));
}

Status Pack::lower(Lowering& b) const {
  Shape shape = b.in(0)->shape;
  int resolved = 0;
  RP_TRY(resolve_axis(axis, shape.rank() + 1, resolved));
  shape.insert(resolved, 1);
  std::vector<Operand*> parts = b.inputs();
  for (Operand*& part : parts) {
    if (part->shape != b.in(0)->shape) {
      return invalid_data("shapes {} and {} differ; check the shapes of the model's inputs", b.in(0)->shape,
                          part->shape);
    }
    part = b.reshape(part, shape);
  }
  return b.finish(concatenate(b, parts, resolved));
}

Status Unpack::lower(Lowering& b) const {
  Operand* x = b.in(0);
  int resolved = 0;
  RP_TRY(resolve_axis(axis, x->rank(), resolved));
  if (x->shape[resolved] != static_cast<int64_t>(b.output_count())) return misfit(b, *x, resolved);
  for (size_t i = 0; i < b.output_count(); ++i) {
    b.set_output(i, b.reshape(slice(b, x, resolved, static_cast<int64_t>(i), 1), x->shape.without(1U << resolved)));
  }
  return {};
}

Status Split::lower(Lowering& b) const {
  Operand* x = b.in(1);
  int axis = 0;
  RP_TRY(b.read_axis(0, x->rank(), axis));
  const auto count = static_cast<int64_t>(b.output_count());
  if (x->shape[axis] % count != 0) return misfit(b, *x, axis);
  return split(b, x, axis, std::vector<int64_t>(b.output_count(), x->shape[axis] / count));
}

Status SplitSizes::lower(Lowering& b) const {
  Operand* x = b.in(0);
  std::vector<int64_t> sizes;
  int axis = 0;
  RP_TRY(b.read_integers(1, sizes));
  RP_TRY(b.read_axis(2, x->rank(), axis));
  const auto open = std::ranges::find(sizes, -1);
  if (open != sizes.end()) *open = 0;
  int64_t total = 0;
  for (const int64_t size : sizes) total = size < 0 ? INT64_MAX : saturating_add(total, size);
  const int64_t rest = x->shape[axis] - total;
  if (sizes.size() != b.output_count() || rest < 0 || (rest > 0 && open == sizes.end())) return misfit(b, *x, axis);
  if (open != sizes.end()) *open = rest;
  return split(b, x, axis, sizes);
}

}  // namespace rp::ops
