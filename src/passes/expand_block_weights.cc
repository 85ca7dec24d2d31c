#include "passes/program_passes.h"
#include "primitives/block_matmul.h"
#include "primitives/matmul.h"

namespace rp {

Status expand_block_weights(Program& program, bool quantizes_rows) {
  for (Instruction& instruction : program.instructions) {
    const BlockMatMul* blocks = instruction.as<BlockMatMul>();
    if (blocks == nullptr) continue;
    Operand* x = instruction.inputs[BlockMatMul::kX];
    Operand* weights = program.add_operand(DataType::kFloat32, {instruction.outputs[0]->shape[1], x->shape[1]},
                                           Operand::Role::kModelConstant);
    {
      const std::lock_guard lock(blocks->expansion->mutex);
      Buffer& floats = blocks->expansion->floats;
      if (floats.data() == nullptr) {
        RP_TRY(floats.reserve(weights->bytes()));
        for (int64_t column = 0; column < weights->shape[0]; ++column)
          read_block_column(instruction, column, floats.as<float>() + column * x->shape[1]);
      }
      weights->data = floats.data();
      weights->storage = {blocks->expansion, &floats};
    }
    auto product = std::make_shared<MatMul>();
    product->transposed_weights = true;
    product->activation = blocks->activation;
    if (quantizes_rows) product->dynamic = DynamicQuantization::kAsymmetric;
    instruction.inputs = {x, weights, instruction.inputs[BlockMatMul::kBias]};
    instruction.primitive = std::move(product);
  }
  return {};
}

}  // namespace rp
