// The formula that an elementwise step applies to each element.
#pragma once

#include <cstdint>
#include <vector>

#include "base/tensor.h"
#include "primitives/clamp.h"
#include "primitives/opcode.h"

namespace rp {

struct Term {
  Opcode op = Opcode::kInput;
  uint8_t a = 0;  // The positions of earlier terms.
  uint8_t b = 0;
  uint8_t c = 0;
  float value = 0;
  Clamp range;

  bool operator==(const Term&) const = default;
};

// The last term is the result. Each method appends a term, unless an equal one is there, and returns its position.
struct Expression {
  static constexpr size_t kMaxTerms = 32;
  static constexpr size_t kMaxInputs = 8;

  std::vector<Term> terms;

  int input(int index) { return add({.op = Opcode::kInput, .a = static_cast<uint8_t>(index)}); }
  int constant(float value) { return add({.op = Opcode::kConstant, .value = value}); }
  int apply(Opcode op, int a, int b = 0, int c = 0) {
    return add({.op = op, .a = static_cast<uint8_t>(a), .b = static_cast<uint8_t>(b), .c = static_cast<uint8_t>(c)});
  }
  int clamp(int a, Clamp range);
  // What storing `a` in a tensor of this quantised type and reading it back would give.
  int quantize(int a, const TensorType& type) { return add(quantization(a, type)); }
  int add(const Term& term);

  // With input `index` as input 0, and those before it moved up.
  Expression with_input_first(size_t index) const;

  static Term quantization(int a, const TensorType& type);
  // The result is input 0: the step only converts.
  static Expression identity();
};

}  // namespace rp
