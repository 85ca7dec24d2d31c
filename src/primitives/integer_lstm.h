#pragma once

#include "graph/builder.h"

namespace rp {

// An LSTM of 8-bit activations and weights with a 16-bit cell state, without peepholes, normalisation or projection.
// A rounding in one step changes all later ones, so this follows TensorFlow Lite bit for bit where Recurrent would
// drift.
struct IntegerLstm : PrimitiveOf<PrimitiveKind::kIntegerLstm> {
  // The gates are in the order of a RecurrentCell's, and both matrices have a scale for each row.
  enum Input {
    kSequence,          // int8 [batch, time, features], or time first.
    kWeights,           // int8 [gates * cells, features]
    kRecurrentWeights,  // int8 [gates * cells, cells]
    kBias,              // int32 [gates * cells], in steps of the sequence's times the weights'.
    kOutput,            // int8 [batch, cells]
    kCell,              // int16 [batch, cells], whose scale is a power of two.
    kInputCount
  };
  // Outputs: those of Recurrent.
  bool coupled = false;
  bool time_major = false;
  float cell_clip = 0;  // 0 for none.
  TensorType hidden;    // How each step's result is quantised; it is then read as kOutput is.

  Status run(const Instruction& instruction, void* scratch) const override;
  size_t scratch_bytes(const Instruction& instruction) const override;
};

// Whether the primitive takes a cell state of this type.
bool is_fixed_point_cell(const TensorType& type);

std::vector<Operand*> integer_lstm(Builder& b, const IntegerLstm& attributes, std::vector<Operand*> inputs);

}  // namespace rp
