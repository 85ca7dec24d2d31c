#include "passes/dataflow.h"
#include "passes/program_passes.h"
#include "primitives/elementwise.h"

namespace rp {
namespace {

// Whether float32 has several bits more than this type.
bool is_narrow(const TensorType& type) {
  return type.data == DataType::kFloat32 || (element_bits(type.data) <= 16 && (is_float(type.data) || type.scale != 0));
}

// An integer bias is in steps of the input's scale times the weights'.
Operand* real_bias(Builder& b, const Instruction& instruction) {
  Operand* bias = instruction.inputs[2];
  if (bias == nullptr || is_float(bias->type.data)) return bias;
  Operand* steps = b.constant(DataType::kFloat32, bias->shape);
  for (int64_t c = 0; c < bias->elements() && !b.failed(); ++c) {
    steps->as<float>()[c] = instruction.inputs[0]->type.scale_at(0) * instruction.inputs[1]->type.scale_at(c);
  }
  return binary(b, Opcode::kMul, b.reinterpret(bias, bias->type.data), steps, DataType::kFloat32);
}

}  // namespace

Status widen_to_float(Program& program, InstructionTest has_kernel) {
  return rewrite_instructions(program, [&](Builder& b, Instruction& instruction) {
    using enum PrimitiveKind;
    const PrimitiveKind kind = instruction.primitive->kind();
    const bool linear = kind == kConv || kind == kMatMul;
    if (!linear && kind != kPool && kind != kResize && kind != kReduce && kind != kSoftmax) return false;
    Operand* x = instruction.inputs[0];
    Operand* y = instruction.outputs[0];
    if (has_kernel(instruction) || !is_narrow(x->type) || !is_narrow(y->type)) return false;

    Instruction wide = instruction;
    Operand trial;
    trial.type = DataType::kFloat32;
    trial.shape = x->shape;
    wide.inputs[0] = &trial;
    wide.outputs[0] = program.add_operand(DataType::kFloat32, y->shape);
    if (!has_kernel(wide)) return false;
    wide.inputs[0] = convert(b, x, DataType::kFloat32);
    if (linear) wide.inputs[2] = real_bias(b, instruction);
    program.instructions.push_back(wide);
    convert_into(program, wide.outputs[0], y, instruction.source);
    return true;
  });
}

}  // namespace rp
