#pragma once

#include "graph/op.h"
#include "primitives/integer_lstm.h"
#include "primitives/recurrent.h"

namespace rp::ops {

// These keep no state: it comes in as inputs and goes out as outputs.

// Joins the weights or biases of several gates along the first axis. Matrices of int8 stay so, with a scale for each
// row; anything else becomes float32.
struct JoinGates : TensorOpOf<JoinGates> {
  static constexpr OpTraits kTraits{.max_inputs = OpTraits::kMany};
  Status lower(Lowering& b) const override;
};

// Inputs and outputs are those of primitives/recurrent.h, but the states and the outputs may be quantised, and gates
// of two dimensions are one step in time.
struct Recurrence : TensorOpOf<Recurrence> {
  static constexpr OpTraits kTraits{
      .min_inputs = 3, .max_inputs = Recurrent::kInputCount, .min_outputs = 2, .max_outputs = 3};
  RecurrentCell cell;
  Status lower(Lowering& b) const override;
};

// Inputs and outputs are those of primitives/integer_lstm.h, but a sequence of two dimensions is one step in time.
struct IntegerRecurrence : TensorOpOf<IntegerRecurrence> {
  static constexpr OpTraits kTraits{.min_inputs = IntegerLstm::kInputCount,
                                    .max_inputs = IntegerLstm::kInputCount,
                                    .min_outputs = 3,
                                    .max_outputs = 3};
  IntegerLstm layer;
  Status lower(Lowering& b) const override;
};

// Filters each of some features over its recent past, and sums them in groups of `rank`.
// Inputs: the features [batch, filters], the filters [filters, memory], the past [batch, filters * memory], and an
// optional bias. Outputs: the sums, and the new past.
struct FilterOverTime : TensorOpOf<FilterOverTime> {
  static constexpr OpTraits kTraits{.min_inputs = 3, .max_inputs = 4, .min_outputs = 2, .max_outputs = 2};
  int64_t rank = 1;
  Activation activation{.op = Opcode::kClamp};
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
