// A short formula over broadcast inputs. Casts, (de)quantisation and quantised arithmetic are all this one primitive:
// inputs are read as the numbers they stand for, and the result is stored as the output's type asks.
#pragma once

#include "graph/builder.h"
#include "primitives/expression.h"

namespace rp {

// The arithmetic of a formula: that of its widest input, where a quantised one counts as float32.
enum class Domain : uint8_t { kInteger, kFloat32, kFloat64 };

struct Elementwise : PrimitiveOf<PrimitiveKind::kElementwise> {
  Expression expression;
  Domain domain = Domain::kFloat32;

  Status run(const Instruction& instruction, void* scratch) const override;
  bool may_overwrite(const Instruction& instruction, size_t input) const override;
};

// Inputs and output are of real types, plain or quantised per tensor.
Operand* elementwise(Builder& b, Expression expression, std::vector<Operand*> inputs, const TensorType& type);

// An unknown `type` means bool for a comparison and otherwise that of `x`.
Operand* unary(Builder& b, Opcode op, Operand* x, const TensorType& type = {});
Operand* binary(Builder& b, Opcode op, Operand* x, Operand* y, const TensorType& type = {}, Clamp activation = {});
Operand* binary(Builder& b, Opcode op, Operand* x, float y, const TensorType& type = {});
Operand* clamp(Builder& b, Operand* x, Clamp range, const TensorType& type = {});
Operand* select(Builder& b, Operand* condition, Operand* then, Operand* otherwise, const TensorType& type = {});

// The same numbers in another type; either side may be quantised, per channel too.
Operand* convert(Builder& b, Operand* x, const TensorType& type);

}  // namespace rp
