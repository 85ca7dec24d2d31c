#include "passes/dataflow.h"
#include "passes/program_passes.h"
#include "primitives/copy.h"
#include "primitives/elementwise.h"
#include "primitives/matmul.h"
#include "primitives/recurrent.h"
#include "primitives/reduce.h"

namespace rp {
namespace {

using enum Opcode;
using Kind = RecurrentCell::Kind;

// Laying out memory takes time quadratic in the tensors.
constexpr int64_t kMostSteps = 1024;

// Steps in time of all sequences at once, as formulas and matrix products.
class Unroller {
 public:
  Unroller(Builder& b, const RecurrentCell& layer, const std::vector<Operand*>& inputs)
      : output(inputs[Recurrent::kOutput]),
        cell(inputs[Recurrent::kCell]),
        b_(b),
        layer_(layer),
        inputs_(inputs),
        cells_(inputs[Recurrent::kGates]->shape.last() / layer.gates()) {}

  void step(Operand* from_input) {
    Operand* gates = binary(b_, kAdd, from_input, recurrent_share());
    output = layer_.kind == Kind::kSimple ? apply(layer_.activation, gates) : update_lstm(gates);
    if (inputs_[Recurrent::kProjection] != nullptr) {
      output = product(round_to(layer_.hidden_grid, output), inputs_[Recurrent::kProjection],
                       inputs_[Recurrent::kProjectionBias], layer_.projection_clip);
    }
    output = round_to(layer_.output_grid, output);
  }

  Operand* output;
  Operand* cell;

 private:
  Operand* apply(Term term, Operand* x) {
    Expression e = Expression::identity();
    term.a = 0;
    e.add(term);
    return elementwise(b_, std::move(e), {x}, DataType::kFloat32);
  }

  Operand* round_to(const TensorType& grid, Operand* x) {
    return grid.scale != 0 ? apply(Expression::quantization(0, grid), x) : x;
  }

  Operand* product(Operand* x, Operand* matrix, Operand* bias = nullptr, Clamp clip = {}) {
    MatMul attributes;
    attributes.transposed_weights = true;
    attributes.activation = clip;
    attributes.dynamic = layer_.dynamic;
    return matmul(b_, attributes, x, matrix, bias, DataType::kFloat32);
  }

  Operand* recurrent_share() {
    Operand* weights = inputs_[Recurrent::kWeights];
    if (weights->rank() == 2) return product(output, weights);
    const int64_t batch = output->shape[0];
    Operand* scaled =
        binary(b_, kMul, b_.reshape(output, {batch, 1, cells_}), b_.reshape(weights, {layer_.gates(), cells_}));
    return b_.reshape(scaled, {batch, layer_.gates() * cells_});
  }

  Operand* row(Recurrent::Input input, int64_t index) { return slice(b_, inputs_[input], 0, index, 1); }

  // With the gate's peephole, unless that is negative, and normalised.
  Operand* gate(Operand* gates, int64_t index, int64_t peephole) {
    constexpr float kLeastVariance = 1e-8F;
    Operand* x = slice(b_, gates, 1, index * cells_, cells_);
    if (inputs_[Recurrent::kPeepholes] != nullptr && peephole >= 0) {
      x = binary(b_, kAdd, x, binary(b_, kMul, cell, row(Recurrent::kPeepholes, peephole)));
    }
    if (inputs_[Recurrent::kNormScale] == nullptr) return x;
    const auto mean = [&](Operand* of) { return reduce(b_, Reduce::Mode::kMean, of, 1U << 1, DataType::kFloat32); };
    x = binary(b_, kSub, x, mean(x));
    x = binary(b_, kMul, x, unary(b_, kRsqrt, binary(b_, kAdd, mean(binary(b_, kMul, x, x)), kLeastVariance)));
    x = binary(b_, kMul, x, row(Recurrent::kNormScale, index));
    return binary(b_, kAdd, x, row(Recurrent::kNormBias, index));
  }

  Operand* update_lstm(Operand* gates) {
    const int64_t second = layer_.kind == Kind::kLstm ? 1 : 0;
    Operand* forget = gate(gates, second, second);
    // 1 - logistic(x) is logistic(-x).
    Operand* taken = unary(b_, kLogistic, second != 0 ? gate(gates, 0, 0) : unary(b_, kNeg, forget));
    Operand* added = binary(b_, kMul, taken, apply(layer_.activation, gate(gates, second + 1, -1)));
    cell = binary(b_, kAdd, binary(b_, kMul, unary(b_, kLogistic, forget), cell), added, {}, layer_.cell_clip);
    Operand* shown = unary(b_, kLogistic, gate(gates, second + 2, second + 1));
    return binary(b_, kMul, shown, apply(layer_.activation, cell));
  }

  Builder& b_;
  const RecurrentCell& layer_;
  const std::vector<Operand*>& inputs_;
  int64_t cells_;
};

}  // namespace

Status unroll_recurrences(Program& program) {
  return rewrite_instructions(program, [&](Builder& b, Instruction& instruction) {
    const Recurrent* recurrent = instruction.as<Recurrent>();
    if (recurrent == nullptr) return false;
    Operand* gates = instruction.inputs[Recurrent::kGates];
    const int axis = recurrent->cell.time_major ? 0 : 1;
    const int64_t time = gates->shape[axis];
    if (time == 0 || time > kMostSteps) return false;
    Unroller unroller(b, recurrent->cell, instruction.inputs);
    std::vector<Operand*> sequence(static_cast<size_t>(time));
    for (int64_t step = 0; step < time && !b.failed(); ++step) {
      const int64_t t = recurrent->cell.reverse ? time - 1 - step : step;
      unroller.step(b.reshape(slice(b, gates, axis, t, 1), gates->shape.without(1U << axis)));
      sequence[static_cast<size_t>(t)] = b.reshape(unroller.output, instruction.outputs[0]->shape.with(axis, 1));
    }
    if (b.failed()) return true;
    Operand* const results[] = {concatenate(b, sequence, axis), unroller.output, unroller.cell};
    for (size_t i = 0; i < instruction.outputs.size(); ++i) {
      convert_into(program, results[i], instruction.outputs[i], instruction.source);
    }
    return true;
  });
}

}  // namespace rp
