#include "cpu/needed_parts.h"

#include "cpu/attention.h"
#include "cpu/operators.h"
#include "cpu/requantization.h"
#include "cpu/target.h"
#include "primitives/conv.h"
#include "primitives/elementwise.h"
#include "primitives/epilogue.h"
#include "primitives/matmul.h"

namespace rp::cpu {
namespace {

void add_conversions(const TensorType& type, Parts& parts) {
  if (type.data == DataType::kFloat16) parts.add(Part::kFloat16);
  if (type.data == DataType::kInt16) parts.add(Part::kInt16);
  if (type.data == DataType::kInt8) parts.add(Part::kInt8);
  if (is_8_bit_integer(type.data)) parts.add(Part::kUint8);
  if (!is_float(type.data) && !type.quantized()) parts.add(Part::kIntegers);
}

void add_formula(const Expression& expression, const Instruction& instruction, size_t first_input, Parts& parts) {
  for (const Term& term : expression.terms) parts.add(term.op);
  for (size_t i = first_input; i < instruction.inputs.size(); ++i) add_conversions(instruction.inputs[i]->type, parts);
  add_conversions(instruction.outputs[0]->type, parts);
}

void add_linear(const Instruction& instruction, Parts& parts) {
  const Conv* conv = instruction.as<Conv>();
  if (conv != nullptr) parts.add(Part::kConv);
  add_conversions(instruction.inputs[0]->type, parts);
  if (!linear_fits(instruction)) return;
  const Arithmetic arithmetic = arithmetic_of(instruction);
  const bool bytes = arithmetic == Arithmetic::kBytes;
  if (is_depthwise(instruction)) {
    parts.add(bytes ? Part::kDepthwiseU8 : Part::kDepthwiseF32);
    parts.add(window_part(conv->window.x.size, conv->window.x.stride, conv->window.x.dilation));
    if (conv->dynamic != DynamicQuantization::kNone) parts.add(Part::kDynamicRange);
  } else if (arithmetic == Arithmetic::kFloat) {
    const auto overlaps = [](const WindowAxis& axis) { return axis.size > 1 && axis.stride == 1; };
    parts.add(Part::kGemmF32);
    if (conv != nullptr && (overlaps(conv->window.x) || overlaps(conv->window.y))) parts.add(Part::kWinograd);
  } else {
    parts.add(bytes ? Part::kGemmU8 : Part::kDynamicRange);
    const auto tiles = [](const WindowAxis& axis) { return axis.stride == 1 && (axis.size == 1 || axis.size == 3); };
    if (bytes && conv != nullptr && conv->window.taps() > 1 && tiles(conv->window.x) && tiles(conv->window.y))
      parts.add(Part::kWinogradU8);
  }
  add_conversions(instruction.inputs[1]->type, parts);
  add_conversions(result_type(instruction), parts);
  if (instruction.epilogue) add_formula(instruction.epilogue->expression, instruction, Epilogue::kFirstInput, parts);
}

}  // namespace

Parts needed_parts(const Instruction& instruction) {
  Parts parts;
  const auto on_images = [&](Part kernel) {
    parts.add(kernel);
    add_conversions(instruction.inputs[0]->type, parts);
  };
  switch (instruction.primitive->kind()) {
    case PrimitiveKind::kConv:
    case PrimitiveKind::kMatMul: add_linear(instruction, parts); break;
    case PrimitiveKind::kConvTranspose: parts.add(Part::kConvTranspose); break;
    case PrimitiveKind::kElementwise:
      add_formula(instruction.as<Elementwise>()->expression, instruction, 0, parts);
      if (instruction.as<Elementwise>()->domain == Domain::kInteger) parts.add(Part::kIntegers);
      break;
    case PrimitiveKind::kAttention:
      parts.add({Part::kGemmF32, Part::kSoftmax});
      if (const std::optional<Expression>& mask = instruction.as<Attention>()->mask)
        add_formula(*mask, instruction, Attention::kFirstMaskInput, parts);
      break;
    case PrimitiveKind::kPool: on_images(Part::kPool); break;
    case PrimitiveKind::kResize: on_images(Part::kResize); break;
    case PrimitiveKind::kSoftmax: on_images(Part::kSoftmax); break;
    case PrimitiveKind::kReduce: on_images(Part::kReduce); break;
    case PrimitiveKind::kScan: parts.add(Part::kReduce); break;
    case PrimitiveKind::kGather: parts.add(Part::kGather); break;
    case PrimitiveKind::kSort: parts.add(Part::kSort); break;
    case PrimitiveKind::kRecurrent: parts.add(Part::kRecurrent); break;
    case PrimitiveKind::kIntegerLstm: parts.add({Part::kIntegerLstm, Part::kDynamicRange, Part::kUint8}); break;
    default: break;
  }
  return parts;
}

}  // namespace rp::cpu
