#include "primitives/moving_copy.h"

#include <algorithm>
#include <cstring>

#include "base/elements.h"
#include "base/watch.h"

namespace rp {

Status MovingCopy::start_out_of_range(int64_t start, int64_t places) {
  return invalid_data("a slice starts at {}, but fits only at 0 to {}; check the inputs", start, places - 1);
}

Status MovingCopy::check_starts(const Tensor& starts) const {
  const auto is_given = [&](const Axis& axis) { return axis.start < starts.elements(); };
  if (is_integer(starts.type.data) && std::ranges::all_of(axes, is_given)) return {};
  return invalid_data("{} is not an integer start for each axis", starts);
}

Status MovingCopy::find_offset(const Tensor& starts, int64_t& offset) const {
  offset = 0;
  for (const Axis& axis : axes) {
    const int64_t given = integer_at(starts, axis.start);
    int64_t start = outside == Outside::kWrap && given < 0 ? given + axis.places : given;
    if (outside == Outside::kClamp) start = std::clamp<int64_t>(start, 0, axis.places - 1);
    if (start < 0 || start >= axis.places) return start_out_of_range(given, axis.places);
    offset += start * axis.stride;
  }
  return {};
}

Status MovingCopy::run(const Instruction& instruction, void* /*scratch*/) const {
  int64_t offset = 0;
  RP_TRY(find_offset(*instruction.inputs[1], offset));
  const Operand& whole = *instruction.inputs[0];
  const Operand& output = *instruction.outputs[0];
  const auto size = static_cast<int64_t>(element_size(whole.type.data));
  if (const Operand* update = instruction.inputs[2]) {
    if (output.data != whole.data) std::memcpy(output.data, whole.data, output.bytes());
    region.copy(update->as<std::byte>(), output.as<std::byte>() + offset * size, size);
  } else {
    region.copy(whole.as<std::byte>() + offset * size, output.as<std::byte>(), size);
  }
  return check_interrupt();
}

Operand* moving_copy(Builder& b, MovingCopy attributes, Operand* x, const Layout& block, Operand* starts,
                     Operand* update) {
  if (!b.check(attributes.check_starts(*starts))) return b.failure();
  if (update != nullptr && update->type.data != x->type.data) {
    return b.fail(invalid_model("it mixes {} and {}; export the model again", x->type.data, update->type.data));
  }
  if (block.extents.elements() == 0) return update != nullptr ? x : strided(b, x, block);
  const Layout dense = Layout::of(block.extents);
  Copy merged;
  merged.add(0, update != nullptr ? dense : block, update != nullptr ? block : dense);
  attributes.region = merged.regions[0];
  return b.emit(std::move(attributes), {x, starts, update}, x->type.channels ? x->type.data : x->type,
                update != nullptr ? x->shape : block.extents);
}

}  // namespace rp
