#include "primitives/elementwise.h"

#include <algorithm>

#include "base/elements.h"
#include "base/watch.h"
#include "primitives/broadcast.h"
#include "primitives/scalar_math.h"
#include "selection/kept.h"
#include "selection/require.h"

namespace rp {
namespace {

constexpr int64_t kFormulaChunk = 32;

// Calls `compute(term, a, b, c)` for each term of each element, a chunk at a time.
template <class T, class Read, class Write, class Compute>
Status evaluate_all(const Expression& expression, const Instruction& instruction, Read read, Write write,
                    Compute compute) {
  const Broadcast broadcast(instruction.outputs[0]->shape, instruction.inputs);
  const int64_t length = broadcast.row_length();
  T values[Expression::kMaxTerms][kFormulaChunk];
  Pacer pacer;
  for (int64_t row = 0, rows = broadcast.rows(); row < rows; ++row) {
    for (int64_t start = 0; start < length; start += kFormulaChunk) {
      RP_TRY(pacer.step(kFormulaChunk));
      const int64_t count = std::min(kFormulaChunk, length - start);
      for (size_t t = 0; t < expression.terms.size(); ++t) {
        const Term& term = expression.terms[t];
        if (term.op == Opcode::kInput) {
          const int64_t step = broadcast.step(term.a);
          read(*instruction.inputs[term.a], broadcast.offset(term.a, row) + start * step, step, count, values[t]);
          continue;
        }
        if (t == 0) std::fill_n(values[0], count, T{0});  // Unused operands name term 0.
        for (int64_t i = 0; i < count; ++i) {
          values[t][i] = compute(term, values[term.a][i], values[term.b][i], values[term.c][i]);
        }
      }
      write(*instruction.outputs[0], row * length + start, 1, count, values[expression.terms.size() - 1]);
    }
  }
  return {};
}

Domain domain_of(const TensorType& type) {
  if (type.data == DataType::kFloat64) return Domain::kFloat64;
  return is_float(type.data) || type.quantized() ? Domain::kFloat32 : Domain::kInteger;
}

Status check_type(const TensorType& type) {
  if (is_real(type.data) && type.channels == nullptr) return {};
  return unsupported("it can't compute with {}{} tensors", type.channels ? "per-channel " : "", type.data);
}

bool is_comparison(Opcode op) { return op >= Opcode::kEqual && op <= Opcode::kLessEqual; }

// The scales and zero points of a per-channel type, shaped to broadcast against a tensor of `shape`.
bool channel_constants(Builder& b, const ChannelQuantization& channels, const Shape& shape, Operand*& scales,
                       Operand*& zero_points) {
  const auto count = static_cast<int64_t>(channels.scales.size());
  if (channels.block_size != 0 || channels.axis >= shape.rank() || shape[channels.axis] != count) {
    return b.check(invalid_data("shape {} does not have {} channels along axis {}", shape, count, channels.axis));
  }
  const Shape spread = Shape::filled(shape.rank(), 1).with(channels.axis, count);
  scales = b.constant(DataType::kFloat32, spread, channels.scales.data());
  zero_points = b.constant(DataType::kInt32, spread, channels.zero_points.data());
  return !b.failed();
}

Operand* convert_per_channel(Builder& b, Operand* x, const TensorType& type) {
  if (!b.check(require(Part::kFormulas)) || !kKeeps<Part::kFormulas>) return b.failure();
  Operand* scales = nullptr;
  Operand* zero_points = nullptr;
  Expression e;
  const int value = e.input(0);
  const int scale = e.input(1);
  const int zero_point = e.input(2);
  if (x->type.channels) {
    if (!channel_constants(b, *x->type.channels, x->shape, scales, zero_points)) return b.failure();
    e.apply(Opcode::kMul, e.apply(Opcode::kSub, value, zero_point), scale);
    return convert(b, elementwise(b, e, {b.reinterpret(x, x->type.data), scales, zero_points}, DataType::kFloat32),
                   type);
  }
  if (!channel_constants(b, *type.channels, x->shape, scales, zero_points)) return b.failure();
  e.apply(Opcode::kAdd, e.apply(Opcode::kRound, e.apply(Opcode::kDiv, value, scale)), zero_point);
  return b.reinterpret(elementwise(b, e, {x, scales, zero_points}, type.data), type);
}

}  // namespace

Status Elementwise::run(const Instruction& instruction, void* /*scratch*/) const {
  if (domain != Domain::kInteger) {
    using Compute = double (*)(const Term&, double, double, double);
    const Compute compute = domain == Domain::kFloat32 ? &evaluate_in_float32 : static_cast<Compute>(&evaluate);
    return evaluate_all<double>(expression, instruction, &read_reals, &write_reals, compute);
  }
  const int bits = element_bits(instruction.outputs[0]->type.data);
  bool undefined = false;
  RP_TRY(evaluate_all<int64_t>(
      expression, instruction, &read_elements<int64_t>, &write_elements<int64_t>,
      [&](const Term& term, int64_t a, int64_t b, int64_t c) { return evaluate(term, a, b, c, bits, undefined); }));
  return undefined ? undefined_result(expression) : Status();
}

bool Elementwise::may_overwrite(const Instruction& instruction, size_t input) const {
  return instruction.inputs[input]->elements() == instruction.outputs[0]->elements();
}

Operand* elementwise(Builder& b, Expression expression, std::vector<Operand*> inputs, const TensorType& type) {
  Elementwise step;
  step.domain = type.quantized() ? Domain::kFloat32 : Domain::kInteger;
  Shape shape;
  b.check(check_type(type));
  for (const Operand* input : inputs) {
    if (!b.check(check_type(input->type)) || !b.check(broadcast_shapes(shape, input->shape, shape))) return b.failure();
    step.domain = std::max(step.domain, domain_of(input->type));
  }
  // A cast to float32 is the same in either arithmetic, and back ends are faster in this one.
  if (type.data == DataType::kFloat32 && expression.terms.size() == 1)
    step.domain = std::max(step.domain, Domain::kFloat32);
  const bool integers = step.domain == Domain::kInteger;
  for (const Term& term : expression.terms) {
    if (!(integers ? defined_on_integers(term.op) : defined_on_reals(term.op))) {
      return b.fail(unsupported("it is not defined on {} tensors; cast them first", inputs[0]->type.data));
    }
  }
  if (expression.terms.size() > Expression::kMaxTerms || inputs.size() > Expression::kMaxInputs) {
    return b.fail(unsupported("its formula is too long for one step"));
  }
  step.expression = std::move(expression);
  return b.emit(std::move(step), std::move(inputs), type, shape);
}

Operand* unary(Builder& b, Opcode op, Operand* x, const TensorType& type) {
  Expression e;
  e.apply(op, e.input(0));
  return elementwise(b, std::move(e), {x}, type.known() ? type : x->type);
}

Operand* binary(Builder& b, Opcode op, Operand* x, Operand* y, const TensorType& type, Clamp activation) {
  Expression e;
  const int first = e.input(0);
  e.clamp(e.apply(op, first, e.input(1)), activation);
  return elementwise(b, std::move(e), {x, y}, type.known() ? type : is_comparison(op) ? DataType::kBool : x->type);
}

Operand* binary(Builder& b, Opcode op, Operand* x, float y, const TensorType& type) {
  Expression e;
  const int first = e.input(0);
  e.apply(op, first, e.constant(y));
  return elementwise(b, std::move(e), {x}, type.known() ? type : is_comparison(op) ? DataType::kBool : x->type);
}

Operand* clamp(Builder& b, Operand* x, Clamp range, const TensorType& type) {
  if (!range.limits_anything()) return type.known() ? convert(b, x, type) : x;
  Expression e;
  e.clamp(e.input(0), range);
  return elementwise(b, std::move(e), {x}, type.known() ? type : x->type);
}

Operand* select(Builder& b, Operand* condition, Operand* then, Operand* otherwise, const TensorType& type) {
  Expression e;
  const int test = e.input(0);
  const int first = e.input(1);
  e.apply(Opcode::kSelect, test, first, e.input(2));
  return elementwise(b, std::move(e), {condition, then, otherwise}, type.known() ? type : then->type);
}

Operand* convert(Builder& b, Operand* x, const TensorType& type) {
  if (x->type == type) return x;
  if (x->type.channels || type.channels) return convert_per_channel(b, x, type);
  return elementwise(b, Expression::identity(), {x}, type);
}

}  // namespace rp
