#include "cpu/result_writer.h"

#include "primitives/epilogue.h"

namespace rp::cpu {

ResultWriter::ResultWriter(const Tier& tier, const Instruction& instruction, Clamp activation, Skill skill)
    : instruction_(instruction),
      type_(result_type(instruction)),
      activation_(activation),
      channels_(static_cast<size_t>(instruction.outputs[0]->shape.last())),
      element_size_(rp::element_size(type_.data)),
      output_size_(rp::element_size(instruction.outputs[0]->type.data)),
      output_stride_(std::max(instruction.outputs[0]->row_stride, channels_ * output_size_)) {
  if (!instruction.epilogue || absorb(instruction.epilogue->expression, skill, static_cast<size_t>(tier.lanes))) return;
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

// Null unless the term is one of the epilogue's further inputs.
const Operand* ResultWriter::float_operand(const Term& term) const {
  if (term.op != Opcode::kInput || term.a == 0) return nullptr;
  const Operand* operand = instruction_.inputs[Epilogue::kFirstInput + term.a - 1];
  return is_float32(operand->type) ? operand : nullptr;
}

// Takes clamp(prelu(result + addend, slopes)), in which each step may be missing.
bool ResultWriter::absorb(const Expression& expression, Skill skill, size_t lanes) {
  if (!is_float32(type_) || !is_float32(instruction_.outputs[0]->type) || activation_.limits_anything()) return false;
  const std::vector<Term>& terms = expression.terms;
  const auto is_result = [](const Term& term) { return term.op == Opcode::kInput && term.a == 0; };
  const bool clamped = terms.back().op == Opcode::kClamp;
  const Term* term = clamped ? &terms[terms.back().a] : &terms.back();

  std::vector<float> slopes;
  if (term->op == Opcode::kPrelu && skill >= Skill::kSlopes) {
    const Operand* operand = float_operand(terms[term->b]);
    const bool by_channel = operand != nullptr && operand->constant() && operand->bytes() == channels_ * sizeof(float);
    if (!by_channel && terms[term->b].op != Opcode::kConstant) return false;
    slopes.resize(channels_ + lanes, terms[term->b].value);
    if (by_channel) std::copy_n(operand->as<float>(), channels_, slopes.begin());
    term = &terms[term->a];
  }
  if (!is_result(*term)) {
    if (skill < Skill::kAddend || term->op != Opcode::kAdd) return false;
    const Operand* addend = is_result(terms[term->a])   ? float_operand(terms[term->b])
                            : is_result(terms[term->b]) ? float_operand(terms[term->a])
                                                        : nullptr;
    if (addend == nullptr || addend->bytes() < channels_ * sizeof(float)) return false;
    addend_ = addend;
    addend_stride_ = addend->elements() == instruction_.outputs[0]->elements() ? channels_ * sizeof(float) : 0;
  }
  slopes_ = std::move(slopes);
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
