// Chooses the kernels of a Formula in plain integers and flags.
#include <algorithm>
#include <cmath>

#include "cpu/formula_compiler.h"

namespace rp::cpu {
namespace {

using enum Opcode;

bool has_kernels(const TensorType& type) {
  using enum DataType;
  return type.data == kBool || is_8_bit_integer(type.data) || type.data == kInt16 || type.data == kInt32 ||
         type.data == kInt64;
}

bool is_word(float value) { return std::fabs(value) < 0x1p31F; }

bool has_kernels(const Term& term) {
  switch (term.op) {
    case kConstant: return is_word(term.value);
    case kClamp:
      return (is_word(term.range.min) || term.range.min == Clamp{}.min) &&
             (is_word(term.range.max) || term.range.max == Clamp{}.max);
    case kInput:
    case kAbs:
    case kNeg:
    case kNot:
    case kAdd:
    case kSub:
    case kMul:
    case kMin:
    case kMax:
    case kSelect: return true;
    default: return term.op >= kEqual && term.op <= kXor;
  }
}

// The reference computes in 64 bits. So does this, unless the one operation ends in a store that drops the rest.
uint8_t lane_for(const Expression& expression, std::span<const Formula::Input> inputs, const TensorType& output) {
  const auto computes = [](const Term& term) { return arity(term.op) != 0; };
  const auto is_long = [](const Formula::Input& input) { return input.type.data == DataType::kInt64; };
  const bool words = std::count_if(expression.terms.begin(), expression.terms.end(), computes) <= 1 &&
                     output.data != DataType::kInt64 && std::none_of(inputs.begin(), inputs.end(), is_long);
  return words ? sizeof(int32_t) : sizeof(int64_t);
}

}  // namespace

class Formula::IntegerCompiler final : Compiler {
 public:
  IntegerCompiler(Formula& formula, const Tier& tier, const Expression& expression, std::span<const Input> inputs,
                  const TensorType& output)
      : Compiler(formula, expression, inputs, output, lane_for(expression, inputs, output)),
        kernels_(lane_ == sizeof(int32_t) ? tier.integers.words : tier.integers.longs) {}

  void compile() {
    Place result = place_of(terms_.size() - 1);
    if (output_.data == DataType::kBool && !gives_flag(terms_.back().op)) result = apply(kNotEqual, {result, whole(0)});
    const bool narrows = size_of(output_) < lane_;
    if (!result.varies_by_column || (!narrows && result.kind != Place::Kind::kRegister)) {
      apply(kOr, {result, result});
      formula_.steps_.back().target.varies_by_column = true;
      result = formula_.steps_.back().target;
    }
    if (narrows) add_step(kernels_.store[size_of(output_) / 2], {result});
    formula_.steps_.back().target = output_place();
    assign_registers();
  }

 private:
  Place whole(float value) const {
    return lane_ == sizeof(int32_t) ? constant(static_cast<int32_t>(value)) : constant(static_cast<int64_t>(value));
  }

  Place apply(Opcode op, std::initializer_list<Place> sources) {
    return add_step(kernels_.by_opcode[static_cast<int>(op)], sources).target;
  }

  Place load(size_t input) {
    const Place& place = formula_.inputs_[input];
    if (place.element_size == lane_) return place;
    const DataType type = inputs_[input].type.data;
    return add_step(type == DataType::kInt32   ? kernels_.load_int32
                    : type == DataType::kInt16 ? kernels_.load_int16
                    : type == DataType::kInt8  ? kernels_.load_int8
                                               : kernels_.load_uint8,
                    {place})
        .target;
  }

  Place compute(const Term& term) override {
    if (term.op == kInput) return load(term.a);
    if (term.op == kConstant) return whole(term.value);
    Place a = place_of(term.a);
    switch (term.op) {
      case kClamp:
        if (is_word(term.range.min)) a = apply(kMax, {a, whole(term.range.min)});
        return is_word(term.range.max) ? apply(kMin, {a, whole(term.range.max)}) : a;
      case kAbs: return apply(kMax, {a, apply(kSub, {whole(0), a})});
      case kNeg: return apply(kSub, {whole(0), a});
      case kNot: return apply(kEqual, {a, whole(0)});
      case kSelect: return apply(kSelect, {a, place_of(term.b), place_of(term.c)});
      default: return apply(term.op, {a, place_of(term.b)});
    }
  }

  const IntegerKernels::Width& kernels_;
};

bool Formula::fits_integers(const Instruction& instruction, const Expression& expression) {
  const auto is_known = [](const Operand* operand) { return has_kernels(operand->type); };
  return is_known(instruction.outputs[0]) &&
         std::all_of(instruction.inputs.begin(), instruction.inputs.end(), is_known) &&
         std::all_of(expression.terms.begin(), expression.terms.end(),
                     [](const Term& term) { return has_kernels(term); });
}

Formula Formula::of_integers(const Tier& tier, const Expression& expression, std::span<const Input> inputs,
                             const TensorType& output) {
  Formula formula;
  IntegerCompiler(formula, tier, expression, inputs, output).compile();
  return formula;
}

}  // namespace rp::cpu
