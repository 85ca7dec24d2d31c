#include "api/work.h"

#include <algorithm>

#include "cpu/attention.h"
#include "cpu/chain.h"
#include "gpu/fusion.h"
#include "primitives/integer_lstm.h"
#include "primitives/recurrent.h"

namespace rp {

uint64_t multiply_adds(const Instruction& instruction) {
  const auto elements = [&](size_t input) {
    const Operand* operand = input < instruction.inputs.size() ? instruction.inputs[input] : nullptr;
    return static_cast<uint64_t>(operand != nullptr ? operand->elements() : 0);
  };
  const auto rows = [](const Shape& shape) { return static_cast<uint64_t>(shape.product(0, shape.rank() - 1)); };
  const Shape& output = instruction.outputs[0]->shape;
  switch (instruction.primitive->kind()) {
    case PrimitiveKind::kConv: return rows(output) * elements(1);
    case PrimitiveKind::kConvTranspose: return rows(instruction.inputs[0]->shape) * elements(1);
    case PrimitiveKind::kMatMul:
    case PrimitiveKind::kBlockMatMul:
      return static_cast<uint64_t>(output.elements()) * static_cast<uint64_t>(instruction.inputs[0]->shape.last());
    case PrimitiveKind::kRecurrent:
      return rows(output) * (elements(Recurrent::kWeights) + elements(Recurrent::kProjection));
    case PrimitiveKind::kIntegerLstm:
      return rows(output) * (elements(IntegerLstm::kWeights) + elements(IntegerLstm::kRecurrentWeights));
    case PrimitiveKind::kAttention: {
      const cpu::Attention& attention = *instruction.as<cpu::Attention>();
      return static_cast<uint64_t>(attention.queries.extents.elements() + attention.output.extents.elements()) *
             static_cast<uint64_t>(attention.keys.extents.last());
    }
    case PrimitiveKind::kChain: {
      uint64_t sum = 0;
      for (const cpu::Layer& layer : instruction.as<cpu::Chain>()->layers) sum += multiply_adds(layer.instruction);
      return sum;
    }
    case PrimitiveKind::kGpu: {
      const gpu::Fused& fused = *instruction.as<gpu::Fused>();
      return multiply_adds(fused.product) + (fused.depthwise ? multiply_adds(*fused.depthwise) : 0);
    }
    default: return 0;
  }
}

uint64_t bytes_moved(const Instruction& instruction) {
  const auto total = [](const std::vector<Operand*>& operands) {
    uint64_t bytes = 0;
    for (const Operand* operand : operands) bytes += operand != nullptr ? operand->bytes() : 0;
    return bytes;
  };
  const uint64_t read = total(instruction.inputs);
  const uint64_t written = total(instruction.outputs);
  const PrimitiveKind kind = instruction.primitive->kind();
  const bool picks =
      kind == PrimitiveKind::kCopy || kind == PrimitiveKind::kGather || kind == PrimitiveKind::kMovingCopy;
  return written + (picks ? std::min(read, written) : read);
}

}  // namespace rp
