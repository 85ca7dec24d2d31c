// Chooses the kernels of a Formula in float32.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "base/cpu_info.h"
#include "base/elements.h"
#include "cpu/formula_compiler.h"
#include "cpu/target.h"
#include "primitives/scalar_math.h"
#include "selection/kept.h"

namespace rp::cpu {
namespace {

using enum Opcode;

// ---- Stand-ins for what has no vector kernel ----

float element_of(const Plane& plane, size_t row, size_t column) {
  return plane.data == nullptr
             ? 0
             : reinterpret_cast<const float*>(plane.data + row * plane.stride)[plane.repeats ? 0 : column];
}

void map_scalars(const MapTask& t) {
  for (size_t row = 0; row < t.rows; ++row) {
    auto* output = reinterpret_cast<float*>(t.output + row * t.output_stride);
    for (size_t i = 0; i < t.length; ++i) {
      const double result =
          evaluate_in_float32({.op = t.op}, element_of(t.inputs[0], row, i), element_of(t.inputs[1], row, i), 0);
      output[i] = static_cast<float>(Clamp{t.min, t.max}.apply(result));
    }
  }
}

// Between float and the task's data type, with its scale in p[2].
template <bool kStores>
void convert_scalars(const MapTask& t) {
  constexpr int64_t kBatch = 64;
  const TensorType other(static_cast<DataType>(t.data_type), t.p[2], t.zero_point);
  Tensor from{kStores ? DataType::kFloat32 : other};
  Tensor to{kStores ? other : DataType::kFloat32};
  double values[kBatch];
  for (size_t row = 0; row < t.rows; ++row) {
    from.data = const_cast<std::byte*>(t.inputs[0].data + row * t.inputs[0].stride);
    to.data = t.output + row * t.output_stride;
    for (int64_t i = 0, length = static_cast<int64_t>(t.length); i < length; i += kBatch) {
      read_reals(from, i, 1, std::min(kBatch, length - i), values);
      write_reals(to, i, 1, std::min(kBatch, length - i), values);
    }
  }
}

TensorType as_unsigned(const TensorType& type) {
  return type.data == DataType::kInt8 ? TensorType(DataType::kUint8, type.scale, type.zero_point + 128) : type;
}

// The sum, difference or product of two byte tensors is one polynomial in their unsigned values.
struct Bilinear {
  size_t a, b;  // Inputs.
  double coefficients[4];
  Clamp range;
};

std::optional<Bilinear> find_bilinear(std::span<const Term> terms, std::span<const Formula::Input> inputs,
                                      const TensorType& result) {
  const bool clamped = terms.back().op == kClamp;
  const Term& term = clamped ? terms[terms.back().a] : terms.back();
  if ((term.op != kAdd && term.op != kSub && term.op != kMul) || terms[term.a].op != kInput ||
      terms[term.b].op != kInput)
    return {};
  const TensorType a = as_unsigned(inputs[terms[term.a].a].type);
  const TensorType b = as_unsigned(inputs[terms[term.b].a].type);
  const TensorType output = as_unsigned(result);
  if (!is_quantized_uint8(a) || !is_quantized_uint8(b) || !is_quantized_uint8(output)) return {};

  const double product = term.op == kMul ? double{a.scale} * b.scale / output.scale : 0;
  const double by_a = term.op == kMul ? -product * b.zero_point : double{a.scale} / output.scale;
  const double by_b =
      term.op == kMul ? -product * a.zero_point : (term.op == kSub ? -1.0 : 1.0) * b.scale / output.scale;
  const double constant =
      output.zero_point - (by_a * a.zero_point + by_b * b.zero_point + product * a.zero_point * b.zero_point);
  // Larger terms would cancel with an error that shows in float.
  constexpr double kLargestTerm = 1 << 17;
  if (255 * (std::fabs(by_a) + std::fabs(by_b) + 255 * product) > kLargestTerm) return {};
  return Bilinear{
      terms[term.a].a, terms[term.b].a, {constant, by_a, by_b, product}, clamped ? terms.back().range : Clamp{}};
}

}  // namespace

bool Formula::is_bilinear(const Expression& expression, std::span<const Input> inputs, const TensorType& output) {
  return find_bilinear(expression.terms, inputs, output).has_value();
}

class Formula::FloatCompiler final : Compiler {
 public:
  FloatCompiler(Formula& formula, const Tier& tier, const Expression& expression, std::span<const Input> inputs,
                const TensorType& output)
      : Compiler(formula, expression, inputs, output, sizeof(float)), kernels_(tier.map), words_(tier.integers.words) {}

  void compile() {
    if (const std::optional<Bilinear> form = find_bilinear(terms_, inputs_, output_)) return compile_bilinear(*form);
    if (!kKeeps<Part::kFormulas>) return;
    for (const Term& term : terms_) {
      const uint8_t operands[] = {term.a, term.b, term.c};
      for (int i = 0; i < arity(term.op); ++i) ++uses_[operands[i]];
    }
    finish(place_of(terms_.size() - 1));
    assign_registers();
    if (inputs_.size() == 1 && is_8_bit_integer(inputs_[0].type.data) && size_of(output_) == 1) tabulate();
  }

 private:
  using Compiler::add_step;
  Step& add_step(Opcode op, std::initializer_list<Place> sources) {
    const MapKernels::Function vector = kernels_.by_opcode[static_cast<int>(op)];
    const int64_t cost = vector == nullptr                                                              ? 500
                         : (op >= kSqrt && op < kHardSwish) || op == kDiv || op == kPow || op == kAtan2 ? 10
                                                                                                        : 2;
    Step& step = add_step(vector != nullptr ? vector : &map_scalars, sources, cost);
    step.task.op = op;
    return step;
  }

  static void set_range(Step& step, Clamp range) {
    step.task.min = range.min;
    step.task.max = range.max;
  }

  static void set_conversion(Step& step, const TensorType& type, float factor) {
    step.task.p[0] = factor;
    step.task.p[1] = static_cast<float>(type.zero_point);
    step.task.p[2] = type.scale;
    step.task.zero_point = type.zero_point;
    step.task.data_type = static_cast<uint8_t>(type.data);
  }

  Place load(size_t input) {
    const TensorType& type = inputs_[input].type;
    MapKernels::Function function = &convert_scalars<false>;
    switch (type.data) {
      case DataType::kFloat32: return formula_.inputs_[input];
      case DataType::kBool:
      case DataType::kUint8: function = kernels_.load_uint8; break;
      case DataType::kInt8: function = kernels_.load_int8; break;
      case DataType::kInt16: function = kernels_.load_int16; break;
      case DataType::kInt32: function = type.quantized() ? function : kernels_.load_int32; break;
      case DataType::kFloat16: function = kernels_.load_half; break;
      default: break;
    }
    Step& step = add_step(function, {formula_.inputs_[input]});
    set_conversion(step, type, type.scale_at(0));
    return step.target;
  }

  // Its last step takes two operands, so that a clamp can join it.
  Place power(const Place& x, float exponent) {
    if (exponent == -1) return add_step(kDiv, {constant(1.0F), x}).target;
    if (exponent != 2 && exponent != 3 && exponent != 4) return add_step(kPow, {x, constant(exponent)}).target;
    const Place square = add_step(kMul, {x, x}).target;
    return exponent == 2 ? square : add_step(kMul, {square, exponent == 3 ? x : square}).target;
  }

  bool is_private(size_t index, Opcode op) const { return terms_[index].op == op && uses_[index] == 1; }

  Place compute(const Term& term) override {
    if (!kKeeps<Part::kFormulas>) return {};  // The linker keeps every virtual function.
    if (term.op == kInput) return load(term.a);
    if (term.op == kConstant) return constant(term.value);
    if (term.op == kPow && terms_[term.b].op == kConstant) return power(place_of(term.a), terms_[term.b].value);
    for (const auto& [first, second] : {std::pair(term.a, term.b), std::pair(term.b, term.a)}) {
      const Term& inner = terms_[first];
      if (term.op == kMul && is_private(first, kLogistic) && inner.a == second) {
        return add_step(kernels_.swish, {place_of(second)}, 10).target;
      }
      if (term.op == kAdd && is_private(first, kMul) && terms_[inner.a].op != kLogistic) {
        return add_step(kernels_.multiply_add, {place_of(inner.a), place_of(inner.b), place_of(second)}).target;
      }
    }
    const Place a = place_of(term.a);
    if (arity(term.op) == 3) return add_step(term.op, {a, place_of(term.b), place_of(term.c)}).target;
    if (arity(term.op) == 2) return add_step(term.op, {a, place_of(term.b)}).target;
    if (term.op == kClamp && uses_[term.a] == 1 && arity(terms_[term.a].op) > 1 && formula_.steps_[a.index].arity > 1) {
      set_range(formula_.steps_[a.index], term.range);
      return a;
    }
    Step& step = add_step(term.op, {a});
    set_range(step, term.range);
    step.task.p[0] = term.value;
    return step.target;
  }

  void finish(Place result) {
    if (output_.data == DataType::kBool && !gives_flag(terms_.back().op))
      result = add_step(kNotEqual, {result, Place{}}).target;
    if (!result.varies_by_column || (is_float32(output_) && result.kind != Place::Kind::kRegister)) {
      Place& spread = add_step(kClamp, {result}).target;
      spread.varies_by_column = true;
      result = spread;
    }
    const bool narrow_integer = is_8_bit_integer(output_.data) || output_.data == DataType::kInt16;
    if (!output_.quantized() && (narrow_integer || output_.data == DataType::kInt32)) {
      const IntegerRange range = integer_range(output_.data);
      Step& step = add_step(kernels_.truncate, {result});
      set_range(step, {static_cast<float>(range.min), static_cast<float>(range.max)});
      if (narrow_integer) add_step(words_.store[size_of(output_) / 2], {Place(step.target)});
    } else if (!is_float32(output_)) {
      MapKernels::Function function = &convert_scalars<true>;
      if (is_quantized_uint8(output_) || output_.data == DataType::kBool) function = kernels_.store_uint8;
      if (output_.quantized() && output_.data == DataType::kInt8) function = kernels_.store_int8;
      if (output_.quantized() && output_.data == DataType::kInt16) function = kernels_.store_int16;
      Step& step = add_step(function, {result}, 4);
      set_conversion(step, output_, 1 / output_.scale_at(0));
      set_range(step, output_.quantized() ? stored_range(output_, {}) : Clamp{0, 1});
    }
    formula_.steps_.back().target = output_place();
  }

  // Any function of one byte is a table.
  void tabulate() {
    if (!inputs_[0].varies_by_column) return;
    std::vector<uint8_t> bytes(256);
    std::iota(bytes.begin(), bytes.end(), 0);
    std::vector<uint8_t> table(bytes.size());
    std::vector<float> scratch(formula_.scratch_bytes() / sizeof(float));
    const Rows all{reinterpret_cast<const std::byte*>(bytes.data()), 0};
    formula_.run(&all, reinterpret_cast<std::byte*>(table.data()), 0, 1, bytes.size(),
                 reinterpret_cast<std::byte*>(scratch.data()));
    const bool flips =
        std::all_of(bytes.begin(), bytes.end(), [&](uint8_t byte) { return table[byte] == (byte ^ 0x80); });
    formula_.table_ = std::move(table);
    formula_.steps_ = std::vector<Step>();  // Frees them.
    formula_.registers_ = 0;
    formula_.cost_ = 0;
    const bool vbmi = kernels_.look_up_vbmi != nullptr && cpu_features().avx512_vbmi;
    add_step(flips  ? kernels_.flip_top_bits
             : vbmi ? kernels_.look_up_vbmi
                    : kernels_.look_up,
             {formula_.inputs_[0]}, 1)
        .target = output_place();
  }

  void compile_bilinear(const Bilinear& form) {
    Step& step = add_step(kernels_.bilinear, {formula_.inputs_[form.a], formula_.inputs_[form.b]}, 3);
    const DataType types[] = {inputs_[form.a].type.data, inputs_[form.b].type.data, output_.data};
    for (size_t i = 0; kKeeps<Part::kInt8> && i < std::size(types); ++i) {
      if (types[i] != DataType::kInt8) continue;
      step.function = kernels_.bilinear_with_flips;
      step.task.flips[i] = 0x80;
    }
    step.target = output_place();
    std::copy_n(form.coefficients, 4, step.task.p);
    set_range(step, stored_range(as_unsigned(output_), form.range));
  }

  const MapKernels& kernels_;
  const IntegerKernels::Width& words_;
  int uses_[Expression::kMaxTerms] = {};
};

Formula::Formula(const Tier& tier, const Expression& expression, std::span<const Input> inputs,
                 const TensorType& output) {
  FloatCompiler(*this, tier, expression, inputs, output).compile();
}

}  // namespace rp::cpu
