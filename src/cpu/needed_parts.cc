#include "cpu/needed_parts.h"

#include "cpu/attention.h"
#include "cpu/formula.h"
#include "cpu/operators.h"
#include "cpu/requantization.h"
#include "cpu/target.h"
#include "primitives/conv.h"
#include "primitives/elementwise.h"
#include "primitives/epilogue.h"
#include "primitives/matmul.h"
#include "primitives/pool.h"
#include "primitives/reduce.h"
#include "primitives/resize.h"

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
  std::vector<Formula::Input> inputs;
  if (first_input != 0) inputs.push_back({result_type(instruction)});
  for (size_t i = first_input; i < instruction.inputs.size(); ++i) inputs.push_back({instruction.inputs[i]->type});
  for (const Formula::Input& input : inputs) add_conversions(input.type, parts);
  add_conversions(instruction.outputs[0]->type, parts);
  if (Formula::is_bilinear(expression, inputs, instruction.outputs[0]->type)) return parts.add(Part::kBilinear);
  parts.add(Part::kFormulas);
  for (const Term& term : expression.terms) parts.add(term.op);
}

void add_linear(const Instruction& instruction, Parts& parts) {
  const Conv* conv = instruction.as<Conv>();
  if (conv != nullptr) parts.add(Part::kConv);
  if (conv != nullptr && conv->window.taps() == 1 && (conv->window.y.stride > 1 || conv->window.x.stride > 1))
    parts.add(Part::kStridedPixels);
  if (conv != nullptr && instruction.inputs[0]->shape[3] != 1 &&
      (conv->depthwise ? !is_depthwise(instruction) : instruction.inputs[1]->shape[3] == 1))
    parts.add(Part::kGroupedConv);
  if (conv != nullptr && !conv->depthwise && instruction.outputs[0]->shape.last() < kMostLanes)
    parts.add(Part::kNarrowConv);
  add_conversions(instruction.inputs[0]->type, parts);
  if (!linear_fits(instruction)) return;
  if (has_small_products(instruction)) parts.add(Part::kSmallProducts);
  const Arithmetic arithmetic = arithmetic_of(instruction);
  const bool bytes = arithmetic == Arithmetic::kBytes;
  if (!bytes) parts.add(Part::kFormulas);  // Their kernels also pack weights and quantise inputs.
  if (is_depthwise(instruction)) {
    parts.add(bytes ? Part::kDepthwiseU8 : Part::kDepthwiseF32);
    parts.add(window_part(conv->window.x.size, conv->window.x.stride, conv->window.x.dilation));
    if (conv->window.x.dilation != 1) parts.add(Part::kOtherWindows);
    if (conv->dynamic != DynamicQuantization::kNone) parts.add(Part::kDynamicRange);
  } else if (arithmetic == Arithmetic::kFloat) {
    const auto overlaps = [](const WindowAxis& axis) { return axis.size > 1 && axis.stride == 1; };
    parts.add(Part::kGemmF32);
    if (conv != nullptr && (overlaps(conv->window.x) || overlaps(conv->window.y))) parts.add(Part::kWinograd);
  } else {
    parts.add(bytes ? Part::kGemmU8 : Part::kDynamicRange);
    if (conv == nullptr && !instruction.as<MatMul>()->transposed_weights) parts.add(Part::kTransposes);
    const auto tiles = [](const WindowAxis& axis) { return axis.stride == 1 && (axis.size == 1 || axis.size == 3); };
    if (bytes && conv != nullptr && conv->window.taps() > 1 && tiles(conv->window.x) && tiles(conv->window.y))
      parts.add(Part::kWinogradU8);
  }
  add_conversions(instruction.inputs[1]->type, parts);
  add_conversions(result_type(instruction), parts);
  if (instruction.epilogue) add_formula(instruction.epilogue->expression, instruction, Epilogue::kFirstInput, parts);
}

// Unlike plain_fold_fits(), it names no kernel, which would keep them all in the library. Where the two differ, the
// reference kernel runs in every build.
bool is_plain_fold(const Instruction& instruction) {
  const DataType type = instruction.inputs[0]->type.data;
  return type == DataType::kInt32 || type == DataType::kInt64 || type == DataType::kBool ||
         instruction.as<Reduce>()->mode == Reduce::Mode::kProduct;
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
    case PrimitiveKind::kBlockMatMul:
      parts.add({Part::kBlockProducts, Part::kDynamicRange, Part::kFormulas, Part::kUint8});
      break;
    case PrimitiveKind::kConvTranspose: parts.add(Part::kConvTranspose); break;
    case PrimitiveKind::kElementwise:
      add_formula(instruction.as<Elementwise>()->expression, instruction, 0, parts);
      if (instruction.as<Elementwise>()->domain == Domain::kInteger) parts.add(Part::kIntegers);
      break;
    case PrimitiveKind::kAttention:
      parts.add({Part::kAttention, Part::kGemmF32, Part::kSoftmax, Part::kFormulas});
      if (const std::optional<Expression>& mask = instruction.as<Attention>()->mask)
        add_formula(*mask, instruction, Attention::kFirstMaskInput, parts);
      break;
    case PrimitiveKind::kNormalization: parts.add(Part::kNormalization); break;
    case PrimitiveKind::kPool:
      on_images(Part::kPool);
      if (is_float32(instruction.inputs[0]->type)) parts.add(Part::kFloat32);
      if (instruction.as<Pool>()->mode == Pool::Mode::kMax) parts.add(Part::kMaxPool);
      break;
    case PrimitiveKind::kResize:
      on_images(Part::kResize);
      // It widens bytes with one of their kernels.
      if (instruction.as<Resize>()->mode != Resize::Mode::kNearest &&
          is_8_bit_integer(instruction.inputs[0]->type.data))
        parts.add(Part::kFormulas);
      break;
    case PrimitiveKind::kSoftmax: on_images(Part::kSoftmax); break;
    case PrimitiveKind::kReduce:
      if (is_plain_fold(instruction)) return Part::kPlainFolds;
      on_images(Part::kReduce);
      parts.add(Part::kFormulas);
      break;
    case PrimitiveKind::kScan: parts.add(Part::kPlainFolds); break;
    case PrimitiveKind::kCopy:
      parts.add(Part::kCopy);
      if (instruction.as<Copy>()->leading_padding) parts.add(Part::kPadding);
      for (const Region& region : instruction.as<Copy>()->regions) {
        if (region.from_strides.last() > 1 || region.extents.last() == 2) parts.add(Part::kTransposes);
      }
      break;
    case PrimitiveKind::kGather: parts.add(Part::kGather); break;
    case PrimitiveKind::kSort: parts.add(Part::kSort); break;
    case PrimitiveKind::kRecurrent: parts.add(Part::kRecurrent); break;
    case PrimitiveKind::kIntegerLstm:
      parts.add({Part::kIntegerLstm, Part::kDynamicRange, Part::kFormulas, Part::kUint8});
      break;
    default: break;
  }
  return parts;
}

}  // namespace rp::cpu
