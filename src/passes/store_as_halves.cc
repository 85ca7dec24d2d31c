#include "passes/program_passes.h"

namespace rp {

void store_as_halves(Program& program, InstructionTest mixes_float_types) {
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
  for (const Instruction& instruction : program.instructions) {
    if (mixes_float_types(instruction)) continue;
    for (const Operand* operand : instruction.inputs) keep(operand);
    for (const Operand* operand : instruction.outputs) keep(operand);
  }
  for (Operand& operand : program.operands) {
    if (keeps[static_cast<size_t>(operand.root()->id)]) continue;
    operand.type = DataType::kFloat16;
    operand.offset /= 2;
  }
}

}  // namespace rp
