// The per-channel numbers that turn a byte kernel's sums into results.
#pragma once

#include "cpu/tier.h"
#include "graph/program.h"

namespace rp::cpu {

// How a Conv or a MatMul for which linear_fits() is computed.
Arithmetic arithmetic_of(const Instruction& instruction);

// The zero point of 8-bit weights once they are stored as int8.
int32_t signed_zero_point(const TensorType& weights);
// The bits to invert so that 8-bit weights are unsigned, with a zero point 128 above that one.
inline uint8_t flip_to_unsigned(const TensorType& weights) { return weights.data == DataType::kInt8 ? 0x80 : 0; }

// Fills `count` entries, for the channels from `first`.
void read_float_bias(const Operand* bias, int64_t first, int64_t count, float* values);
void read_integer_bias(const Operand* bias, int64_t first, int64_t count, int32_t* values);
void read_output_scales(const Instruction& instruction, int64_t first, int64_t count, float* scales);

}  // namespace rp::cpu
