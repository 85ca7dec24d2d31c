#include "passes/dataflow.h"

#include <algorithm>

#include "passes/program_passes.h"
#include "primitives/elementwise.h"

namespace rp {

Dataflow::Dataflow(Program& program) : program_(program) {
  for (Instruction& instruction : program.instructions) add(instruction);
  for (const Operand* output : program.outputs) ++facts(output).reads;
}

Dataflow::Facts& Dataflow::facts(const Operand* operand) const {
  facts_.resize(program_.operands.size());
  return facts_[static_cast<size_t>(operand->root()->id)];
}

Instruction* Dataflow::private_producer(const Operand* operand, const Instruction& reader) const {
  Instruction* writer = producer(operand);
  if (writer == nullptr || writer->outputs.size() != 1) return nullptr;
  const Operand& written = *writer->outputs[0];
  int reads = 0;
  for (const Operand* input : reader.inputs) {
    if (input == nullptr || input->root() != operand->root()) continue;
    if (input->shape != operand->shape || input->type != written.type || input->bytes() != written.root()->bytes())
      return nullptr;
    ++reads;
  }
  return reads == facts(operand).reads && written.bytes() == operand->bytes() ? writer : nullptr;
}

void Dataflow::add(Instruction& instruction) {
  for (const Operand* input : instruction.inputs) {
    if (input != nullptr) ++facts(input).reads;
  }
  for (const Operand* output : instruction.outputs) facts(output).producer = &instruction;
}

void Dataflow::drop(Instruction& instruction) {
  for (const Operand* input : instruction.inputs) {
    if (input != nullptr) --facts(input).reads;
  }
  for (const Operand* output : instruction.outputs) facts(output).producer = nullptr;
}

void Dataflow::remove(Instruction& instruction) {
  drop(instruction);
  instruction.outputs.clear();
}

void Dataflow::erase_removed() {
  std::erase_if(program_.instructions, [](const Instruction& instruction) { return instruction.outputs.empty(); });
}

Status rewrite_instructions(Program& program, FunctionRef<bool(Builder&, Instruction&)> replace) {
  Builder b(program);
  b.set_fold_limit(SIZE_MAX);
  for (Instruction& instruction : std::exchange(program.instructions, {})) {
    b.set_source(instruction.source);
    if (!replace(b, instruction)) program.instructions.push_back(std::move(instruction));
    RP_TRY(b.take_status());
  }
  return {};
}

void convert_into(Program& program, Operand* from, Operand* to, int source) {
  auto conversion = std::make_shared<Elementwise>();
  conversion->expression = Expression::identity();
  program.instructions.push_back({std::move(conversion), {from}, {to}, source});
}

void remove_dead_instructions(Program& program) {
  std::vector<bool> needed(program.operands.size());
  const auto is_needed = [&](const Operand* operand) { return needed[static_cast<size_t>(operand->root()->id)]; };
  for (const Operand* output : program.outputs) needed[static_cast<size_t>(output->root()->id)] = true;
  for (auto step = program.instructions.rbegin(); step != program.instructions.rend(); ++step) {
    if (std::ranges::none_of(step->outputs, is_needed)) {
      step->outputs.clear();
      continue;
    }
    for (const Operand* input : step->inputs) {
      if (input != nullptr) needed[static_cast<size_t>(input->root()->id)] = true;
    }
  }
  std::erase_if(program.instructions, [](const Instruction& instruction) { return instruction.outputs.empty(); });
}

}  // namespace rp
