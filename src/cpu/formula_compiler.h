// What the compilers of float and of integer formulas share: steps, and registers for their results.
#pragma once

#include <cstring>

#include "cpu/formula.h"

namespace rp::cpu {

class Formula::Compiler {
 protected:
  // `lane` is the size of the numbers that it computes in.
  Compiler(Formula& formula, const Expression& expression, std::span<const Input> inputs, const TensorType& output,
           uint8_t lane);
  ~Compiler() = default;

  static uint8_t size_of(const TensorType& type) { return static_cast<uint8_t>(element_size(type.data)); }
  static bool gives_flag(Opcode op) { return op == Opcode::kNot || (op >= Opcode::kEqual && op <= Opcode::kLessEqual); }
  template <class T>
  static Place constant(T value) {
    Place place;
    std::memcpy(place.constant.data(), &value, sizeof value);
    return place;
  }
  Place output_place() const { return {Place::Kind::kOutput, 0, size_of(output_), true, true}; }

  // Adds the steps of a term, on the first call for it.
  Place place_of(size_t index);
  virtual Place compute(const Term& term) = 0;
  // Until assign_registers(), a register's index is that of the step that writes it.
  Step& add_step(MapKernels::Function function, std::initializer_list<Place> sources, int64_t cost = 2);
  void assign_registers();

  Formula& formula_;
  const std::vector<Term>& terms_;
  std::span<const Input> inputs_;
  const TensorType& output_;
  uint8_t lane_;

 private:
  bool done_[Expression::kMaxTerms] = {};
  Place places_[Expression::kMaxTerms];
};

}  // namespace rp::cpu
