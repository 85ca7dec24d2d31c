#include <algorithm>

#include "passes/dataflow.h"
#include "passes/program_passes.h"
#include "primitives/copy.h"

namespace rp {
namespace {

// In elements, if the region takes all of `part` to rows that are evenly spaced; otherwise 0.
int64_t row_stride_of(const Region& region, const Operand& part) {
  if (region.extents.elements() != part.elements() || region.from_strides != region.extents.strides() ||
      region.to_strides.last() != 1) {
    return 0;
  }
  if (region.extents.rank() == 1) return part.shape.last();
  return region.extents.rank() == 2 && region.extents[1] == part.shape.last() ? region.to_strides[0] : 0;
}

void redirect_parts(const Dataflow& flow, Instruction& join, InstructionTest writes_any_rows) {
  const std::vector<Region>& regions = join.as<Copy>()->regions;
  Operand& whole = *join.outputs[0];
  int64_t elements = 0;
  std::vector<int> uses(join.inputs.size());
  for (const Region& region : regions) {
    elements += region.extents.elements();
    ++uses[region.input];
  }
  if (elements != whole.elements()) return;  // Regions overwrite each other.

  auto rest = std::make_shared<Copy>();
  std::vector<Operand*> inputs;
  for (Region region : regions) {
    Operand* input = join.inputs[region.input];
    const Instruction* step = flow.private_producer(input, join);
    const auto shares_root = [&](const Operand* other) { return other->root() == input->root(); };
    Operand* part = step != nullptr && writes_any_rows(*step) ? step->outputs[0] : nullptr;
    const int64_t stride = part != nullptr ? row_stride_of(region, *part) : 0;
    if (stride > 0 && part->base == nullptr && uses[region.input] == 1 &&
        std::ranges::count_if(join.inputs, shares_root) == 1) {
      part->base = whole.root();
      part->offset = whole.offset + byte_size(whole.type.data, region.to_offset);
      part->row_stride = byte_size(whole.type.data, stride);
      continue;
    }
    region.input = inputs.size();
    inputs.push_back(input);
    rest->regions.push_back(region);
  }
  if (inputs.size() == regions.size()) return;
  if (inputs.empty()) join.outputs.clear();
  join.inputs = std::move(inputs);
  join.primitive = std::move(rest);
}

}  // namespace

void join_in_place(Program& program, InstructionTest writes_any_rows) {
  Dataflow flow(program);
  for (Instruction& instruction : program.instructions) {
    if (instruction.as<Copy>() != nullptr) redirect_parts(flow, instruction, writes_any_rows);
  }
  flow.erase_removed();
}

}  // namespace rp
