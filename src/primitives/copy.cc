#include "primitives/copy.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "base/integer.h"
#include "base/watch.h"
#include "primitives/broadcast.h"

namespace rp {
namespace {

bool stays_within(const Shape& extents, const Shape& strides, int64_t offset, int64_t elements) {
  int64_t lowest = offset;
  int64_t highest = offset;
  for (int axis = 0; axis < extents.rank(); ++axis) {
    const int64_t reach = saturating_mul(extents[axis] - 1, strides[axis]);
    int64_t& bound = reach < 0 ? lowest : highest;
    bound = saturating_add(bound, reach);
  }
  return lowest >= 0 && highest < elements;
}

}  // namespace

Layout Layout::broadcast(const Shape& from, const Shape& to) { return {to, broadcast_strides(from, to), 0}; }

Layout Layout::slice(int axis, int64_t first, int64_t count, int64_t step) const {
  return {extents.with(axis, count), strides.with(axis, saturating_mul(strides[axis], step)),
          saturating_add(offset, saturating_mul(first, strides[axis]))};
}

Layout Layout::permute(const Shape& order) const {
  Layout result{{}, {}, offset};
  for (const int64_t axis : order) {
    result.extents.push_back(extents[static_cast<int>(axis)]);
    result.strides.push_back(strides[static_cast<int>(axis)]);
  }
  return result;
}

Layout Layout::windows(int axis, int64_t count, int64_t stride, int64_t size, int64_t dilation) const {
  Layout result = slice(axis, 0, count, stride);
  result.extents.insert(axis + 1, size);
  result.strides.insert(axis + 1, saturating_mul(strides[axis], dilation));
  return result;
}

void Region::copy(const std::byte* from, std::byte* to, int64_t size) const {
  const int64_t length = extents.last();
  const int64_t from_step = from_strides.last();
  const int64_t to_step = to_strides.last();
  const int64_t run = from_step == 1 && to_step == 1 ? length : 1;
  Pacer pacer;
  for (int64_t row = 0, count = rows(); row < count && pacer.step().ok(); ++row) {
    int64_t source = from_offset;
    int64_t target = to_offset;
    int64_t rest = row;
    for (int axis = extents.rank() - 2; axis >= 0; rest /= extents[axis--]) {
      source += rest % extents[axis] * from_strides[axis];
      target += rest % extents[axis] * to_strides[axis];
    }
    for (int64_t i = 0; i < length && pacer.step().ok(); i += run) {
      std::memcpy(to + (target + i * to_step) * size, from + (source + i * from_step) * size,
                  static_cast<size_t>(run * size));
    }
  }
}

void Copy::add(size_t input, const Layout& from, const Layout& to) {
  Region region{.input = input, .from_offset = from.offset, .to_offset = to.offset};
  for (int axis = 0; axis < to.extents.rank(); ++axis) {
    if (to.extents[axis] <= 0) return;
    if (to.extents[axis] == 1) continue;
    int place = region.extents.rank();
    while (place > 0 && std::abs(region.to_strides[place - 1]) < std::abs(to.strides[axis])) --place;
    region.extents.insert(place, to.extents[axis]);
    region.from_strides.insert(place, from.strides[axis]);
    region.to_strides.insert(place, to.strides[axis]);
  }
  for (int axis = region.extents.rank() - 2; axis >= 0; --axis) {
    const int64_t inner = region.extents[axis + 1];
    if (region.from_strides[axis] != saturating_mul(region.from_strides[axis + 1], inner) ||
        region.to_strides[axis] != saturating_mul(region.to_strides[axis + 1], inner)) {
      continue;
    }
    region.extents[axis + 1] = saturating_mul(inner, region.extents[axis]);
    for (Shape* list : {&region.extents, &region.from_strides, &region.to_strides}) list->erase(axis);
  }
  if (region.extents.rank() == 0) region.extents = region.from_strides = region.to_strides = {1};
  regions.push_back(region);
}

Status Copy::run(const Instruction& instruction, void* /*scratch*/) const {
  const Operand& output = *instruction.outputs[0];
  const auto size = static_cast<int64_t>(element_size(output.type.data));
  for (const Region& region : regions) {
    region.copy(instruction.inputs[region.input]->as<std::byte>(), output.as<std::byte>(), size);
  }
  return check_interrupt();
}

Operand* copy(Builder& b, Copy regions, std::vector<Operand*> inputs, const TensorType& type, const Shape& shape) {
  if (!b.check(shape.validate())) return b.failure();
  if (element_bits(type.data) < 8) return b.fail(unsupported("{} tensors can't be rearranged", type.data));
  for (const Region& region : regions.regions) {
    const Operand& input = *inputs[region.input];
    if (input.type.data != type.data) {
      return b.fail(invalid_model("it mixes {} and {}; export the model again", input.type.data, type.data));
    }
    if (!stays_within(region.extents, region.from_strides, region.from_offset, input.elements()) ||
        !stays_within(region.extents, region.to_strides, region.to_offset, shape.elements())) {
      return b.fail(
          invalid_data("it reaches outside {} or {}; check the shapes of the model's inputs", input.shape, shape));
    }
  }
  if (regions.regions.size() == 1) {
    const Region& only = regions.regions[0];
    if (only.extents == Shape{shape.elements()} && only.from_strides[0] == 1 && only.to_strides[0] == 1) {
      return b.view(inputs[only.input], type, shape, byte_size(type.data, only.from_offset));
    }
  }
  return b.emit(std::move(regions), std::move(inputs), type, shape);
}

Operand* strided(Builder& b, Operand* x, const Layout& view) {
  if (!b.check(view.extents.validate())) return b.failure();
  Copy regions;
  regions.add(0, view, Layout::of(view.extents));
  // Per-channel scales don't follow their axis.
  return copy(b, std::move(regions), {x}, x->type.channels ? x->type.data : x->type, view.extents);
}

Operand* slice(Builder& b, Operand* x, int axis, int64_t first, int64_t count, int64_t step) {
  const int64_t last = saturating_add(first, saturating_mul(count - (count > 0 ? 1 : 0), step));
  if (axis >= x->rank() || (count > 0 && (std::min(first, last) < 0 || std::max(first, last) >= x->shape[axis]))) {
    return b.fail(invalid_data("indices {} to {} are outside axis {} of {}", first, last, axis, x->shape));
  }
  return strided(b, x, Layout::of(x->shape).slice(axis, first, count, step));
}

Operand* transpose(Builder& b, Operand* x, const Shape& order) {
  bool permutes = order.rank() == x->rank();
  for (int axis = 0; axis < x->rank(); ++axis) permutes &= std::ranges::find(order, axis) != order.end();
  if (!permutes) return b.fail(invalid_data("{} is not an order of the axes of {}", order, x->shape));
  return strided(b, x, Layout::of(x->shape).permute(order));
}

Operand* move_axis(Builder& b, Operand* x, int from, int to) {
  if (b.failed()) return b.failure();
  Shape order;
  for (int axis = 0; axis < x->rank(); ++axis) {
    if (axis != from) order.push_back(axis);
  }
  order.insert(to, from);
  return transpose(b, x, order);
}

Operand* broadcast_to(Builder& b, Operand* x, const Shape& shape) {
  Shape common;
  if (!b.check(shape.validate()) || !b.check(broadcast_shapes(x->shape, shape, common))) return b.failure();
  if (common != shape) return b.fail(invalid_data("{} can't be broadcast to {}", x->shape, shape));
  return strided(b, x, Layout::broadcast(x->shape, shape));
}

Operand* concatenate(Builder& b, std::span<Operand* const> parts, int axis) {
  if (parts.empty() || axis >= parts[0]->rank()) return b.fail(invalid_data("there is no axis {} to join along", axis));
  const Shape across = parts[0]->shape.with(axis, 0);
  Shape shape = across;
  for (const Operand* part : parts) {
    if (part->rank() != across.rank() || part->shape.with(axis, 0) != across) {
      return b.fail(
          invalid_data("shapes {} and {} can't be joined along axis {}; check the shapes of the model's inputs",
                       parts[0]->shape, part->shape, axis));
    }
    shape[axis] = saturating_add(shape[axis], part->shape[axis]);
  }
  if (!b.check(shape.validate())) return b.failure();
  Copy regions;
  int64_t position = 0;
  for (size_t i = 0; i < parts.size(); position += parts[i++]->shape[axis]) {
    regions.add(i, Layout::of(parts[i]->shape), Layout::of(shape).slice(axis, position, parts[i]->shape[axis]));
  }
  return copy(b, std::move(regions), {parts.begin(), parts.end()}, parts[0]->type, shape);
}

Operand* pad(Builder& b, Operand* x, const Shape& before, const Shape& after, Operand* fill) {
  bool valid = before.rank() == x->rank() && after.rank() == x->rank();
  Shape shape = x->shape;
  for (int axis = 0; axis < x->rank(); ++axis) {
    valid &= before[axis] >= 0 && after[axis] >= 0;
    shape[axis] = saturating_add(shape[axis], saturating_add(before[axis], after[axis]));
  }
  if (!valid) return b.fail(invalid_data("{} can't be padded by {} before and {} after", x->shape, before, after));
  if (fill == nullptr) fill = b.scalar(x->type, 0);
  if (!b.check(shape.validate())) return b.failure();
  if (fill->elements() != 1)
    return b.fail(invalid_data("the padding value has shape {}, not one element", fill->shape));
  Copy regions;
  regions.leading_padding = before;
  const Layout repeated = Layout::broadcast({}, shape);
  Layout interior = Layout::of(shape);
  for (int axis = 0; axis < x->rank(); ++axis) {
    regions.add(1, repeated, interior.slice(axis, 0, before[axis]));
    regions.add(1, repeated, interior.slice(axis, before[axis] + x->shape[axis], after[axis]));
    interior = interior.slice(axis, before[axis], x->shape[axis]);
  }
  regions.add(0, Layout::of(x->shape), interior);
  return copy(b, std::move(regions), {x, fill}, x->type, shape);
}

Operand* spread(Builder& b, Operand* x, const Shape& steps, const Shape& before, const Shape& after, Operand* fill) {
  const int rank = x->rank();
  bool valid = steps.rank() == rank && before.rank() == rank && after.rank() == rank;
  Shape shape = x->shape;
  for (int axis = 0; valid && axis < rank; ++axis) {
    const int64_t span = shape[axis] == 0 ? 0 : saturating_add(saturating_mul(shape[axis] - 1, steps[axis]), 1);
    valid = steps[axis] >= 1 && std::max({span, steps[axis], before[axis], after[axis]}) <= kMaxElements &&
            std::min(before[axis], after[axis]) >= -kMaxElements;
    if (valid) shape[axis] = std::max<int64_t>(before[axis] + span + after[axis], 0);
  }
  if (!valid) {
    return b.fail(
        invalid_data("{} can't be spread by {} and padded by {} before and {} after", x->shape, steps, before, after));
  }
  fill = fill != nullptr ? b.reshape(fill, {}) : b.scalar(x->type, 0);
  if (!b.check(shape.validate())) return b.failure();
  Layout from = Layout::of(x->shape);
  Layout to = Layout::of(shape);
  for (int axis = 0; axis < rank; ++axis) {
    // The first element that lands at `place` or beyond.
    const auto first_at = [&](int64_t place) {
      return std::min(ceil_div(std::max<int64_t>(place - before[axis], 0), steps[axis]), x->shape[axis]);
    };
    const int64_t first = first_at(0);
    const int64_t count = first_at(shape[axis]) - first;
    from = from.slice(axis, first, count);
    to = to.slice(axis, before[axis] + first * steps[axis], count, steps[axis]);
  }
  Copy regions;
  if (to.extents != shape) regions.add(1, Layout::broadcast({}, shape), Layout::of(shape));
  regions.add(0, from, to);
  return copy(b, std::move(regions), {x, fill}, x->type, shape);
}

Operand* duplicate(Program& program, Operand* x) {
  if (element_bits(x->type.data) < 8) {  // A copy counts in whole bytes.
    Operand* bytes = program.add_view(x, DataType::kUint8, {static_cast<int64_t>(x->bytes())});
    return program.add_view(duplicate(program, bytes), x->type, x->shape);
  }
  auto regions = std::make_shared<Copy>();
  regions->add(0, Layout::of(x->shape), Layout::of(x->shape));
  Operand* result = program.add_operand(x->type, x->shape);
  program.instructions.push_back({std::move(regions), {x}, {result}});
  return result;
}

}  // namespace rp
