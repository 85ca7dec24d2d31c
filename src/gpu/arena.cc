#include "gpu/arena.h"

#include <algorithm>

#include "base/integer.h"
#include "gpu/device.h"
#include "runtime/memory_layout.h"

namespace rp::gpu {

Arena::Arena(const Program& program, bool reuse) : offsets_(program.operands.size()) {
  const auto give_memory = [&](const Operand* operand) {
    size_t& offset = offsets_[static_cast<size_t>(operand->root()->id)];
    if (offset == 0) offset = append(operand->root()->bytes());
  };
  append(kFault.bytes());
  std::ranges::for_each(program.inputs, give_memory);
  if (!reuse) {
    for (const Instruction& instruction : program.instructions) std::ranges::for_each(instruction.outputs, give_memory);
    return;
  }
  std::ranges::for_each(program.outputs, give_memory);
  const MemoryLayout layout =
      lay_out_memory(program, {std::vector<bool>(program.inputs.size()), std::vector<bool>(program.outputs.size())});
  const size_t shared = append(layout.arena_bytes);
  for (size_t id = 0; id < offsets_.size(); ++id) {
    const auto [space, place] = layout.homes[id];
    if (space == MemoryLayout::Space::kArena) offsets_[id] = shared + place;
    if (space == MemoryLayout::Space::kOutput) offsets_[id] = offset(*program.outputs[place]->root());
  }
}

size_t Arena::append(size_t bytes) { return std::exchange(bytes_, bytes_ + round_up(bytes, kBindingAlignment)); }

Range Arena::hull(const std::vector<Operand*>& operands) const {
  constexpr size_t kVectorBytes = 16;
  Range range{SIZE_MAX, 0};
  for (const Operand* operand : operands) {
    if (operand == nullptr || operand->constant() || operand->bytes() == 0) continue;
    range.begin = std::min(range.begin, offset(*operand) / kBindingAlignment * kBindingAlignment);
    range.end = std::max(range.end, round_up(offset(*operand) + operand->bytes(), kVectorBytes));
  }
  return range.end == 0 ? Range{} : range;
}

}  // namespace rp::gpu
