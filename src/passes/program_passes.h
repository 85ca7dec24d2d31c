// Rewrites of a Program, which know its shapes. Each back end runs those that suit its kernels.
#pragma once

#include "base/function_ref.h"
#include "graph/program.h"

namespace rp {

using InstructionTest = FunctionRef<bool(const Instruction&)>;

// Turns each ConvTranspose into Convs for the phases of its strides, and a copy that interleaves their results.
Status split_transposed_convolutions(Program& program);

// Brings variants to the form that has the best kernel: a depth multiplier to repeated channels, one group a channel
// to depthwise, and a pool over the whole image to a reduction.
Status normalize_windows(Program& program);

// Lets a Conv, or a maximum after a ReLU, read the unpadded input of a copy that only adds zeros around the image.
void absorb_padding(Program& program);

// Where only 1x1 Convs with strides read an image, computes just their pixels of it, and of what leads to it.
Status skip_unread_pixels(Program& program);

// Swaps a 1x1 Conv of floats with the resize or the average beside it, where there is then less to compute.
Status move_pointwise_convolutions(Program& program);

// Where a Conv has fewer output channels than a vector has lanes, computes neighbouring pixels as further channels.
Status group_narrow_outputs(Program& program, int lanes);

// Stores quantised int8 activations as uint8, converting where they enter and leave.
Status make_activations_unsigned(Program& program);

// Computes in float32, between conversions, what has no kernel in its own narrow types but has one in float.
Status widen_to_float(Program& program, InstructionTest has_kernel);

// Joins each float32 formula to the only formula that reads it.
void fuse_elementwise(Program& program, InstructionTest has_kernel);

// Folds a constant factor on the logits into the Softmax. After fuse_elementwise(), which makes constants terms.
void absorb_softmax_scale(Program& program);

// Moves a formula into the Conv or MatMul whose result only it reads; see primitives/epilogue.h.
Status fuse_epilogues(Program& program, InstructionTest has_kernel);

// Has the steps that honour Operand::row_stride write straight into the copy that only joins their results. A tensor
// then has several writers, so this comes last.
void join_in_place(Program& program, InstructionTest writes_any_rows);

// Turns each Recurrent into matrix products and formulas for each step in time, unless its sequence is very long.
Status unroll_recurrences(Program& program);

// Turns each BlockMatMul into a MatMul by float weights.
Status expand_block_weights(Program& program, bool quantizes_rows);

// Spells out DynamicQuantization as reductions and a formula, for kernels that multiply floats.
Status round_dynamic_inputs(Program& program);

// Makes float16 of the float32 tensors within the program, where all that use them allow it, but for `kept`.
void store_as_halves(Program& program, InstructionTest mixes_float_types, std::span<const Operand* const> kept);
// The inputs and outputs of the chosen instructions.
std::vector<const Operand*> operands_of(const Program& program, InstructionTest chosen);

void remove_dead_instructions(Program& program);

}  // namespace rp
