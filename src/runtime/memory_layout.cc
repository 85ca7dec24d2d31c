#include "runtime/memory_layout.h"

#include <algorithm>
#include <numeric>

#include "base/integer.h"
#include "primitives/epilogue.h"

namespace rp {
namespace {

// Memory that a root operand holds, and then the outputs that are computed in place over it.
struct Block {
  size_t bytes = 0;
  int first_step = -1;
  int last_step = -1;
  int input = -1;
  int output = -1;
  bool overwritten = false;
  size_t offset = 0;
};

bool may_overwrite(const Instruction& instruction, size_t input) {
  if (instruction.epilogue && input >= Epilogue::kFirstInput) {
    return instruction.inputs[input]->elements() == instruction.outputs[0]->elements();
  }
  return instruction.primitive->may_overwrite(instruction, input);
}

class BlockFinder {
 public:
  BlockFinder(const Program& program, const Ports& ports)
      : ports_(ports), blocks(program.operands.size()), owners(blocks.size()) {
    std::iota(owners.begin(), owners.end(), 0);
    for (size_t i = 0; i < program.inputs.size(); ++i) block_of(program.inputs[i]).input = static_cast<int>(i);
    for (size_t i = 0; i < program.outputs.size(); ++i) block_of(program.outputs[i]).output = static_cast<int>(i);
    const auto steps = static_cast<int>(program.instructions.size());
    for (int step = 0; step < steps; ++step) note_uses(program.instructions[static_cast<size_t>(step)], step);
    for (int step = 0; step < steps; ++step) try_in_place(program.instructions[static_cast<size_t>(step)], step);
  }

 private:
  const Ports& ports_;

 public:
  std::vector<Block> blocks;
  std::vector<size_t> owners;  // For each root, the operand whose block it uses.

 private:
  Block& block_of(const Operand* operand) { return blocks[owners[static_cast<size_t>(operand->root()->id)]]; }

  void note_uses(const Instruction& instruction, int step) {
    for (const Operand* input : instruction.inputs) {
      if (input != nullptr) block_of(input).last_step = step;
    }
    for (const Operand* output : instruction.outputs) {
      Block& block = block_of(output);
      block.bytes = round_up(output->root()->bytes(), kAlignment);
      if (block.first_step < 0) block.first_step = step;
      block.last_step = step;
    }
  }

  bool can_overwrite(const Instruction& instruction, size_t position, int step) {
    const Operand* input = instruction.inputs[position];
    const Operand* output = instruction.outputs[0];
    if (input == nullptr || input->constant() || input->bytes() != input->root()->bytes() ||
        output->bytes() != output->root()->bytes() || input->bytes() != output->bytes()) {
      return false;
    }
    for (size_t other = 0; other < instruction.inputs.size(); ++other) {
      const Operand* alias = instruction.inputs[other];
      if (alias == nullptr || alias->root() != input->root()) continue;
      if (alias->bytes() != input->bytes() || !may_overwrite(instruction, other)) return false;
    }
    const Block& from = block_of(input);
    const Block& to = block_of(output);
    if (from.last_step != step || from.output >= 0) return false;
    return from.input < 0 || (ports_.expiring_inputs[static_cast<size_t>(from.input)] &&
                              (to.output < 0 || ports_.movable_outputs[static_cast<size_t>(to.output)]));
  }

  void try_in_place(const Instruction& instruction, int step) {
    for (size_t position = 0; position < instruction.inputs.size(); ++position) {
      if (!can_overwrite(instruction, position, step)) continue;
      Block& from = block_of(instruction.inputs[position]);
      Block& to = block_of(instruction.outputs[0]);
      from.last_step = to.last_step;
      from.output = to.output;
      from.overwritten = true;
      to = {};
      owners[static_cast<size_t>(instruction.outputs[0]->root()->id)] = static_cast<size_t>(&from - blocks.data());
      return;
    }
  }
};

// Each block goes into the lowest gap among the blocks before it that live at the same time. Returns the total size.
size_t place_in_order(std::span<Block* const> order) {
  std::vector<const Block*> placed;  // By offset.
  size_t total = 0;
  for (Block* block : order) {
    size_t offset = 0;
    for (const Block* other : placed) {
      if (other->last_step < block->first_step || other->first_step > block->last_step) continue;
      if (offset + block->bytes <= other->offset) break;
      offset = std::max(offset, other->offset + other->bytes);
    }
    block->offset = offset;
    total = std::max(total, offset + block->bytes);
    const auto lower = [](const Block* a, const Block* b) { return a->offset < b->offset; };
    placed.insert(std::upper_bound(placed.begin(), placed.end(), block, lower), block);
  }
  return total;
}

}  // namespace

MemoryLayout lay_out_memory(const Program& program, const Ports& ports) {
  using Space = MemoryLayout::Space;
  BlockFinder finder(program, ports);
  MemoryLayout layout;
  std::vector<Block*> in_arena;
  for (Block& block : finder.blocks) {
    if (block.input >= 0 && block.overwritten)
      layout.overwrites.push_back({static_cast<size_t>(block.input), block.output});
    if (block.input < 0 && block.output < 0 && block.first_step >= 0) in_arena.push_back(&block);
  }
  // Largest first leaves the fewest holes.
  std::sort(in_arena.begin(), in_arena.end(),
            [](const Block* a, const Block* b) { return a->bytes != b->bytes ? a->bytes > b->bytes : a < b; });
  layout.arena_bytes = place_in_order(in_arena);

  for (const size_t owner : finder.owners) {
    const Block& block = finder.blocks[owner];
    MemoryLayout::Home& home = layout.homes.emplace_back();
    if (block.output >= 0) {
      home = {Space::kOutput, static_cast<size_t>(block.output)};
    } else if (block.input >= 0) {
      home = {Space::kInput, static_cast<size_t>(block.input)};
    } else if (block.first_step >= 0) {
      home = {Space::kArena, block.offset};
    }
  }
  return layout;
}

}  // namespace rp
