#include <cmath>

#include "passes/dataflow.h"
#include "passes/program_passes.h"
#include "primitives/elementwise.h"
#include "primitives/softmax.h"

namespace rp {
namespace {

// The factor, if the formula is its one input times or over a constant; else 0.
float factor_of(const Expression& expression) {
  if (expression.terms.size() != 3) return 0;
  const Term& result = expression.terms[2];
  const Term& a = expression.terms[result.a];
  const Term& b = expression.terms[result.b];
  if (result.op == Opcode::kMul && a.op == Opcode::kConstant && b.op == Opcode::kInput) return a.value;
  if (a.op != Opcode::kInput || b.op != Opcode::kConstant) return 0;
  return result.op == Opcode::kMul ? b.value : result.op == Opcode::kDiv ? 1 / b.value : 0;
}

}  // namespace

void absorb_softmax_scale(Program& program) {
  Dataflow flow(program);
  for (Instruction& instruction : program.instructions) {
    if (instruction.as<Softmax>() == nullptr) continue;
    Operand* logits = instruction.inputs[0];
    Instruction* scaling = flow.private_producer(logits, instruction);
    if (scaling == nullptr || scaling->as<Elementwise>() == nullptr || logits->type.data != DataType::kFloat32 ||
        scaling->inputs[0]->type != logits->type) {
      continue;
    }
    auto scaled = std::make_shared<Softmax>(*instruction.as<Softmax>());
    scaled->beta *= factor_of(scaling->as<Elementwise>()->expression);
    if (!std::isnormal(scaled->beta)) continue;
    flow.drop(instruction);
    instruction.primitive = std::move(scaled);
    instruction.inputs[0] = program.add_view(scaling->inputs[0], logits->type, logits->shape);
    flow.remove(*scaling);
    flow.add(instruction);
  }
  flow.erase_removed();
}

}  // namespace rp
