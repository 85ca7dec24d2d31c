#pragma once

#include "cpu/harness.h"
#include "primitives/block_matmul.h"

namespace rp::testing {

// Each row lies on the steps that it will be quantised to, so that no rounding can flip.
inline Operand* random_block_product(Sketch& s) {
  const int64_t rows = s.pick<int64_t>({1, 2, 3, 7, 19, 45});
  const int64_t columns = s.pick<int64_t>({1, 7, 16, 33, 100, 210});
  const int64_t blocks = s.pick<int64_t>({1, 2, 5});
  const int64_t depth = blocks * BlockMatMul::kGroup * s.between(1, 3);
  const Fill fill = s.chance(0.3) ? Fill::kExtremes : Fill::kRandom;
  const Operand* steps = s.fixed(DataType::kUint8, {rows, depth}, fill);
  Operand* x = s.constant(DataType::kFloat32, steps->shape);
  for (int64_t row = 0; row < rows; ++row) {
    const int64_t zero = s.pick<int64_t>({0, 255, s.between(0, 255)});
    const float scale = s.real(0.0001F, 0.001F);
    const uint8_t flip = s.pick<uint8_t>({0, 255});
    for (int64_t i = 0; i < depth; ++i) {
      const int64_t step = i < 2 ? 255 * i : steps->as<uint8_t>()[row * depth + i] ^ flip;
      x->as<float>()[row * depth + i] = static_cast<float>(step - zero) * scale;
    }
  }
  Operand* weights = s.fixed(DataType::kUint8, {columns, depth / 2}, fill);
  for (uint8_t& pair : weights->span<uint8_t>()) pair ^= 0x88;  // The extremes become 7 and -8.
  Operand* scales = s.fixed(DataType::kFloat16, {columns, blocks});
  Operand* bias = s.chance(0.7) ? s.fixed(DataType::kFloat32, {columns}) : nullptr;
  BlockMatMul step;
  if (columns > 7) step.activation = s.pick<Clamp>({{}, {.min = 0}, {0, 6}});
  step.expansion = std::make_shared<BlockMatMul::Expansion>();
  return s.emit(step, {s.variable_like(*x), weights, scales, bias}, DataType::kFloat32, {rows, columns});
}

}  // namespace rp::testing
