#include "passes/program_passes.h"

namespace rp {

std::vector<const Operand*> operands_of(const Program& program, InstructionTest chosen) {
  std::vector<const Operand*> operands;
  for (const Instruction& instruction : program.instructions) {
    if (!chosen(instruction)) continue;
    operands.insert(operands.end(), instruction.inputs.begin(), instruction.inputs.end());
    operands.insert(operands.end(), instruction.outputs.begin(), instruction.outputs.end());
  }
  return operands;
}

void store_as_halves(Program& program, InstructionTest mixes_float_types, std::span<const Operand* const> kept) {
  // Smaller tensors gain nothing, and are often statistics or positions that need the precision.
  constexpr int64_t kFewestElements = 256;
  std::vector<bool> keeps(program.operands.size());
  const auto keep = [&](const Operand* operand) {
    if (operand != nullptr) keeps[static_cast<size_t>(operand->root()->id)] = true;
  };
  for (const Operand& operand : program.operands) {
    if (operand.type.data != DataType::kFloat32 || operand.role != Operand::Role::kComputed ||
        operand.root()->elements() < kFewestElements) {
      keep(&operand);
    }
  }
  for (const Operand* output : program.outputs) keep(output);
  for (const Operand* operand : kept) keep(operand);
  for (const Operand* operand : operands_of(program, [&](const Instruction& step) { return !mixes_float_types(step); }))
    keep(operand);
  for (Operand& operand : program.operands) {
    if (keeps[static_cast<size_t>(operand.root()->id)]) continue;
    operand.type = DataType::kFloat16;
    operand.offset /= 2;
  }
}

}  // namespace rp
