// A recurrent layer's time loop. One step is a small Program of its own, which the tuned kernels run over and over.
#include "primitives/recurrent.h"

#include <cstring>

#include "base/watch.h"
#include "cpu/cpu_backend.h"
#include "cpu/operators.h"
#include "primitives/copy.h"
#include "primitives/elementwise.h"
#include "primitives/matmul.h"
#include "primitives/reduce.h"

namespace rp::cpu {
namespace {

using enum Opcode;
using Kind = RecurrentCell::Kind;

// Builds one step for all sequences of the batch. The program's inputs are the gates' share from the layer's input, the
// last output and, for an LSTM, the last cell state; its outputs are the new two.
class StepBuilder {
 public:
  StepBuilder(Program& program, const Instruction& instruction)
      : program_(program), b_(program), instruction_(instruction), cell_(instruction.as<Recurrent>()->cell) {
    b_.set_fold_limit(SIZE_MAX);
  }

  Status build() {
    const Shape& state = instruction_.inputs[Recurrent::kOutput]->shape;
    const int64_t width = instruction_.inputs[Recurrent::kGates]->shape.last();
    cells_ = width / cell_.gates();
    Operand* from_input = b_.input(DataType::kFloat32, {state[0], width});
    gates_ =
        binary(b_, kAdd, multiply(b_.input(DataType::kFloat32, state), Recurrent::kWeights, nullptr, {}), from_input);
    Operand* memory = cell_.kind == Kind::kSimple ? nullptr : b_.input(DataType::kFloat32, {state[0], cells_});
    Operand* hidden = memory == nullptr ? activate(gates_) : update_lstm(memory);
    if (instruction_.inputs[Recurrent::kProjection] != nullptr) {
      hidden = multiply(round_to(cell_.hidden_grid, hidden), Recurrent::kProjection,
                        constant(Recurrent::kProjectionBias), cell_.projection_clip);
    }
    program_.outputs.push_back(round_to(cell_.output_grid, hidden));
    if (memory != nullptr) program_.outputs.push_back(memory);
    return b_.take_status();
  }

 private:
  Operand* constant(Recurrent::Input input) {
    const Operand* source = instruction_.inputs[input];
    if (source == nullptr) return nullptr;
    Operand* operand = b_.model_constant(*source);
    operand->role = source->role;
    return operand;
  }

  Operand* multiply(Operand* x, Recurrent::Input weights, Operand* bias, Clamp range) {
    MatMul product;
    product.transposed_weights = true;
    product.activation = range;
    product.dynamic = cell_.dynamic;
    return matmul(b_, product, x, constant(weights), bias, DataType::kFloat32);
  }

  Operand* apply(Term term, Operand* x) {
    Expression e = Expression::identity();
    e.add(term);
    return elementwise(b_, std::move(e), {x}, DataType::kFloat32);
  }
  Operand* activate(Operand* x) { return apply(cell_.activation, x); }
  Operand* round_to(const TensorType& grid, Operand* x) {
    return grid.scale != 0 ? apply(Expression::quantization(0, grid), x) : x;
  }

  // With its peephole, unless that is negative, and its normalisation.
  Operand* gate(int64_t index, int64_t peephole, Operand* memory) {
    Operand* x = slice(b_, gates_, 1, index * cells_, cells_);
    const auto row = [&](Recurrent::Input input, int64_t position) {
      return slice(b_, constant(input), 0, position, 1);
    };
    if (instruction_.inputs[Recurrent::kPeepholes] != nullptr && peephole >= 0) {
      x = binary(b_, kAdd, x, binary(b_, kMul, memory, row(Recurrent::kPeepholes, peephole)));
    }
    if (instruction_.inputs[Recurrent::kNormScale] == nullptr) return x;
    const auto mean = [&](Operand* values) {
      return reduce(b_, Reduce::Mode::kMean, values, 0b10, DataType::kFloat32);
    };
    x = binary(b_, kSub, x, mean(x));
    x = binary(b_, kMul, x,
               unary(b_, kRsqrt, binary(b_, kAdd, mean(binary(b_, kMul, x, x)), Recurrent::kLeastVariance)));
    return binary(b_, kAdd, binary(b_, kMul, x, row(Recurrent::kNormScale, index)), row(Recurrent::kNormBias, index));
  }

  Operand* update_lstm(Operand*& memory) {
    const int64_t second = cell_.kind == Kind::kLstm ? 1 : 0;
    Operand* kept = unary(b_, kLogistic, gate(second, second, memory));
    Operand* taken = second != 0 ? unary(b_, kLogistic, gate(0, 0, memory))
                                 : binary(b_, kSub, b_.scalar(DataType::kFloat32, 1), kept);
    Operand* added = binary(b_, kMul, taken, activate(gate(second + 1, -1, memory)));
    memory = binary(b_, kAdd, binary(b_, kMul, kept, memory), added, {}, cell_.cell_clip);
    return binary(b_, kMul, unary(b_, kLogistic, gate(second + 2, second + 1, memory)), activate(memory));
  }

  Program& program_;
  Builder b_;
  const Instruction& instruction_;
  const RecurrentCell& cell_;
  int64_t cells_ = 0;
  Operand* gates_ = nullptr;
};

class RecurrentOperator final : public Kernel {
 public:
  explicit RecurrentOperator(const Instruction& instruction) : Kernel("recurrent"), instruction_(instruction) {}

  Status build(const Target& target) {
    RP_TRY(StepBuilder(step_, instruction_).build());
    const std::unique_ptr<Backend> backend = make_cpu_backend(target);
    RP_TRY(backend->optimize(step_));
    size_t kernel_bytes = 0;
    for (const Instruction& instruction : step_.instructions) {
      RP_TRY(backend->create_kernel(instruction, kernels_.emplace_back()));
      kernel_bytes = std::max(kernel_bytes, kernels_.back()->scratch_bytes());
    }
    add_scratch(kernel_bytes);
    for (const Operand& operand : step_.operands)
      offsets_.push_back(operand.constant() || operand.base != nullptr ? 0 : add_scratch(operand.bytes()));
    return {};
  }

  Status run(ThreadPool& pool, std::byte* scratch) override {
    for (Operand& operand : step_.operands) {
      if (!operand.constant())
        operand.data = scratch + offsets_[static_cast<size_t>(operand.root()->id)] + operand.offset;
    }
    const size_t states = step_.outputs.size();
    const auto copy = [](const Operand* from, const Operand* to) { std::memcpy(to->data, from->data, to->bytes()); };
    for (size_t i = 0; i < states; ++i) copy(instruction_.inputs[Recurrent::kOutput + i], step_.inputs[1 + i]);
    const RecurrentCell& cell = instruction_.as<Recurrent>()->cell;
    const int64_t time = instruction_.outputs[0]->shape[cell.time_major ? 0 : 1];
    for (int64_t step = 0; step < time; ++step) {
      RP_TRY(check_interrupt());
      const int64_t t = cell.reverse ? time - 1 - step : step;
      for_each_row(*instruction_.inputs[Recurrent::kGates], *step_.inputs[0], t,
                   [](float* sequence, float* row, size_t bytes) { std::memcpy(row, sequence, bytes); });
      for (const KernelPtr& kernel : kernels_) RP_TRY(kernel->run(pool, scratch));
      for_each_row(*instruction_.outputs[0], *step_.outputs[0], t,
                   [](float* sequence, float* row, size_t bytes) { std::memcpy(sequence, row, bytes); });
      for (size_t i = 0; i < states; ++i) copy(step_.outputs[i], step_.inputs[1 + i]);
    }
    for (size_t i = 0; i < states; ++i) copy(step_.inputs[1 + i], instruction_.outputs[1 + i]);
    return {};
  }

 private:
  // Pairs each sequence's row at time `t` with its row of a step's operand.
  template <class Visitor>
  void for_each_row(const Operand& sequences, const Operand& rows, int64_t t, Visitor visit) const {
    const bool time_major = instruction_.as<Recurrent>()->cell.time_major;
    const int64_t width = rows.shape[1];
    for (int64_t n = 0; n < rows.shape[0]; ++n) {
      const int64_t index = time_major ? t * sequences.shape[1] + n : n * sequences.shape[1] + t;
      visit(sequences.as<float>() + index * width, rows.as<float>() + n * width, byte_size(DataType::kFloat32, width));
    }
  }

  const Instruction& instruction_;
  Program step_;
  std::vector<KernelPtr> kernels_;
  std::vector<size_t> offsets_;  // Into scratch memory, by operand.
};

}  // namespace

bool recurrent_fits(const Instruction& instruction) {
  for (size_t i = Recurrent::kWeights; i < instruction.inputs.size(); ++i) {
    const bool is_state = i == Recurrent::kOutput || i == Recurrent::kCell;
    if (!is_state && instruction.inputs[i] != nullptr && !instruction.inputs[i]->constant()) return false;
  }
  return instruction.inputs[Recurrent::kWeights]->rank() == 2;
}

Status make_recurrent(const Target& target, const Instruction& instruction, KernelPtr& kernel) {
  auto recurrent = std::make_unique<RecurrentOperator>(instruction);
  RP_TRY(recurrent->build(target));
  kernel = std::move(recurrent);
  return {};
}

}  // namespace rp::cpu
