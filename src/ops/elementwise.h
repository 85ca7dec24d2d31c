#pragma once

#include "graph/op.h"
#include "primitives/expression.h"

namespace rp::ops {

// Quantised tensors take part in all of these as the real numbers they stand for, and inputs broadcast.

struct Unary : TensorOpOf<Unary> {
  static constexpr OpTraits kTraits{};
  Opcode opcode = Opcode::kAbs;
  Status lower(Lowering& b) const override;
};

struct Binary : TensorOpOf<Binary> {
  static constexpr OpTraits kTraits{.min_inputs = 2, .max_inputs = 2};
  Opcode opcode = Opcode::kAdd;
  bool swapped = false;  // Makes "greater" of "less".
  Clamp activation;
  Status lower(Lowering& b) const override;
};

struct Square : TensorOpOf<Square> {
  static constexpr OpTraits kTraits{};
  Status lower(Lowering& b) const override;
};

struct Clip : TensorOpOf<Clip> {
  static constexpr OpTraits kTraits{};
  Clamp range;
  Status lower(Lowering& b) const override;
};

struct LeakyRelu : TensorOpOf<LeakyRelu> {
  static constexpr OpTraits kTraits{};
  float alpha = 0;
  Status lower(Lowering& b) const override;
};

struct AddN : TensorOpOf<AddN> {
  static constexpr OpTraits kTraits{.max_inputs = OpTraits::kMany};
  Status lower(Lowering& b) const override;
};

// Inputs: a condition, the values where it holds, and the others.
struct Select : TensorOpOf<Select> {
  static constexpr OpTraits kTraits{.min_inputs = 3, .max_inputs = 3};
  bool vector_picks_rows = false;  // A one-dimensional condition lines up with the first axis, not the last.
  Status lower(Lowering& b) const override;
};

}  // namespace rp::ops
