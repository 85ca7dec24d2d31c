#include "primitives/block_matmul.h"

#include "base/elements.h"
#include "base/watch.h"
#include "primitives/linear.h"

namespace rp {

void read_block_column(const Instruction& instruction, int64_t column, float* weights) {
  const Operand& scales = *instruction.inputs[BlockMatMul::kScales];
  const int64_t bytes = instruction.inputs[BlockMatMul::kWeights]->shape[1];
  const int64_t blocks = scales.shape[1];
  const uint8_t* pair = instruction.inputs[BlockMatMul::kWeights]->as<uint8_t>() + column * bytes;
  for (int64_t block = 0; block < blocks; ++block) {
    const auto scale = static_cast<float>(real_at(scales, column * blocks + block));
    for (const uint8_t* end = pair + bytes / blocks; pair != end; ++pair) {
      *weights++ = static_cast<float>(((*pair & 15) ^ 8) - 8) * scale;
      *weights++ = static_cast<float>((*pair >> 4 ^ 8) - 8) * scale;
    }
  }
}

size_t BlockMatMul::scratch_bytes(const Instruction& instruction) const {
  return byte_size(DataType::kFloat64, 2 * instruction.inputs[kX]->shape[1]);
}

Status BlockMatMul::run(const Instruction& instruction, void* scratch) const {
  const Operand& y = *instruction.outputs[0];
  const Operand* bias = instruction.inputs[kBias];
  const int64_t depth = instruction.inputs[kX]->shape[1];
  auto* x = static_cast<double*>(scratch);
  auto* weights = reinterpret_cast<float*>(x + depth);
  Pacer pacer;
  for (int64_t row = 0; row < y.shape[0]; ++row) {
    read_elements(*instruction.inputs[kX], row * depth, 1, depth, x);
    const double scale = quantize_centered(DynamicQuantization::kAsymmetric, x, depth);
    for (int64_t column = 0; column < y.shape[1]; ++column) {
      RP_TRY(pacer.step(depth));
      read_block_column(instruction, column, weights);
      double sum = 0;
      for (int64_t i = 0; i < depth; ++i) sum += x[i] * weights[i];
      set_real(y, row * y.shape[1] + column,
               activation.apply(sum * scale + (bias != nullptr ? bias->as<float>()[column] : 0)));
    }
  }
  return {};
}

}  // namespace rp
