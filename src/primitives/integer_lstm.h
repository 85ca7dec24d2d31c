#pragma once

#include "graph/builder.h"
#include "primitives/fixed_point.h"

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

  static constexpr int kGateWholeBits = 3;
  // From the sums of `x` times weights of this scale.
  static FixedFactor to_gate(float scale, const TensorType& x) { return FixedFactor(scale * x.scale / 0x1p-12F); }

  Status run(const Instruction& instruction, void* scratch) const override;
  size_t scratch_bytes(const Instruction& instruction) const override;
};

// What follows a cell's activations, all of which have 15 bits after the point.
struct IntegerLstmCell {
  int whole_bits;  // Of the state.
  int32_t clip;
  FixedFactor to_hidden;
  int32_t hidden_zero;

  IntegerLstmCell(const IntegerLstm& layer, const TensorType& cell);

  int16_t next_state(int16_t state, int64_t kept, int64_t candidate, int64_t taken) const {
    const int16_t sum =
        saturated_short(rounding_shift(kept * state, 15) + rounding_shift(taken * candidate, 15 + whole_bits));
    return clip > 0 ? static_cast<int16_t>(std::clamp<int32_t>(sum, -clip, clip)) : sum;
  }
  int8_t output(int32_t gate, int32_t squashed_state) const {
    return static_cast<int8_t>(
        std::clamp<int64_t>(to_hidden.times(gate * squashed_state) + hidden_zero, INT8_MIN, INT8_MAX));
  }
};

// Whether the primitive takes a cell state of this type.
bool is_fixed_point_cell(const TensorType& type);

std::vector<Operand*> integer_lstm(Builder& b, const IntegerLstm& attributes, std::vector<Operand*> inputs);

}  // namespace rp
