#include "cpu/result_writer.h"

#include "primitives/epilogue.h"

namespace rp::cpu {

ResultWriter::ResultWriter(const Tier& tier, const Instruction& instruction, Clamp activation, bool kernel_adds)
    : instruction_(instruction),
      type_(result_type(instruction)),
      activation_(activation),
      channels_(static_cast<size_t>(instruction.outputs[0]->shape.last())),
      element_size_(rp::element_size(type_.data)),
      output_size_(rp::element_size(instruction.outputs[0]->type.data)),
      output_stride_(channels_ * output_size_) {
  if (!instruction.epilogue || absorb(instruction.epilogue->expression, kernel_adds)) return;
  std::vector<Formula::Input> inputs{{type_}};
  for (size_t i = Epilogue::kFirstInput; i < instruction.inputs.size(); ++i) {
    const Operand* operand = instruction.inputs[i];
    const bool by_pixel = operand->elements() == instruction.outputs[0]->elements();
    const bool by_channel = by_pixel || operand->elements() != 1;
    const size_t size = rp::element_size(operand->type.data);
    inputs.push_back({operand->type, by_pixel, by_channel});
    extras_.push_back({operand, by_pixel ? channels_ * size : 0, by_channel ? size : 0});
  }
  formula_ = Formula(tier, instruction.epilogue->expression, inputs, instruction.outputs[0]->type);
  has_formula_ = true;
}

// Takes clamp(result) and clamp(result + residual).
bool ResultWriter::absorb(const Expression& expression, bool kernel_adds) {
  if (!is_float32(type_) || !is_float32(instruction_.outputs[0]->type) || activation_.limits_anything()) return false;
  const std::vector<Term>& terms = expression.terms;
  const bool clamped = terms.back().op == Opcode::kClamp;
  const Term& term = clamped ? terms[terms.back().a] : terms.back();
  if (term.op != Opcode::kInput) {
    if (!kernel_adds || term.op != Opcode::kAdd || terms[term.a].op != Opcode::kInput ||
        terms[term.b].op != Opcode::kInput || term.a == term.b) {
      return false;
    }
    const Operand* residual = instruction_.inputs[Epilogue::kFirstInput];
    if (!is_float32(residual->type) || residual->elements() != instruction_.outputs[0]->elements()) return false;
    addend_ = residual;
  }
  if (clamped) activation_ = terms.back().range;
  return true;
}

ByteOutput ResultWriter::byte_output() const {
  if (!type_.quantized()) return {};
  const Clamp range = stored_range(type_, activation_);
  return {static_cast<float>(type_.zero_point), static_cast<uint8_t>(range.min), static_cast<uint8_t>(range.max)};
}

void ResultWriter::finish(const std::byte* block, size_t block_stride, int64_t pixel, int64_t pixels, int64_t channel,
                          int64_t channels, std::byte* scratch) const {
  Formula::Rows inputs[Expression::kMaxInputs];
  inputs[0] = {block, block_stride};
  for (size_t i = 0; i < extras_.size(); ++i) {
    const Extra& extra = extras_[i];
    inputs[i + 1] = {extra.operand->as<std::byte>() + static_cast<size_t>(pixel) * extra.pixel_stride +
                         static_cast<size_t>(channel) * extra.channel_stride,
                     extra.pixel_stride};
  }
  formula_.run(inputs, output(pixel, channel), output_stride_, static_cast<size_t>(pixels),
               static_cast<size_t>(channels), scratch);
}

}  // namespace rp::cpu
