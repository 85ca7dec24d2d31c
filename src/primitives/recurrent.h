#pragma once

#include "graph/builder.h"
#include "primitives/expression.h"
#include "primitives/linear.h"

namespace rp {

// A function of one number as a term of a formula: a clamp, kTanh or kLogistic.
using Activation = Term;

struct RecurrentCell {
  // An LSTM's gates lie side by side in the order input, forget, candidate, output. A coupled one has no input gate,
  // and uses 1 - forget. A simple cell is the activation of its one gate.
  enum class Kind : uint8_t { kSimple, kLstm, kCoupledLstm };
  Kind kind = Kind::kLstm;
  Activation activation{.op = Opcode::kTanh};  // Of the candidate, and of the cell state on its way out.
  Clamp cell_clip;
  Clamp projection_clip;
  bool time_major = false;
  bool reverse = false;
  // With int8 weights, how what they multiply may be quantised.
  DynamicQuantization dynamic = DynamicQuantization::kNone;
  // In an integer model, the quantised types to whose steps the value before the projection and the output are rounded.
  TensorType hidden_grid;
  TensorType output_grid;

  int64_t gates() const { return kind == Kind::kSimple ? 1 : kind == Kind::kLstm ? 4 : 3; }
};

// The time loop of a recurrent layer. The input's share of the gates, which needs no loop, comes in ready made.
// Everything is float32, but both matrices may be int8 with zero points of 0 and a scale for the whole or for each row.
struct Recurrent : PrimitiveOf<PrimitiveKind::kRecurrent> {
  enum Input {
    kGates,    // [batch, time, gates * cells], or time first; with the bias, unless there is a kNormScale.
    kWeights,  // [gates * cells, outputs], or only the diagonals as [gates * cells].
    kOutput,   // [batch, outputs], from the step before.
    // The rest may be null, and is for a simple cell.
    kCell,            // [batch, cells]; an LSTM has it.
    kPeepholes,       // [gates - 1, cells]; the candidate has none. The output gate sees the new cell state.
    kNormScale,       // [gates, cells], applied after each gate is normalised,
    kNormBias,        // and likewise.
    kProjection,      // [outputs, cells]
    kProjectionBias,  // [outputs]
    kInputCount
  };
  // Outputs: [batch, time, outputs] in the order of kGates, the last output, and for an LSTM the last cell state.

  static constexpr float kLeastVariance = 1e-8F;  // Added before normalising.

  RecurrentCell cell;

  Status run(const Instruction& instruction, void* scratch) const override;
  size_t scratch_bytes(const Instruction& instruction) const override;
};

std::vector<Operand*> recur(Builder& b, const RecurrentCell& cell, std::vector<Operand*> inputs);

}  // namespace rp
