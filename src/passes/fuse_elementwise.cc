#include <algorithm>

#include "base/elements.h"
#include "passes/dataflow.h"
#include "passes/program_passes.h"
#include "primitives/elementwise.h"

namespace rp {
namespace {

bool is_formula(const Instruction& instruction, InstructionTest has_kernel) {
  const Elementwise* step = instruction.as<Elementwise>();
  return step != nullptr && step->domain == Domain::kFloat32 && has_kernel(instruction);
}

bool same_elements(const Operand& a, const Operand& b) {
  return a.root() == b.root() && a.offset == b.offset && a.type == b.type && a.shape == b.shape;
}

// Builds one formula out of several. Equal inputs become one, and constants of one element become terms.
struct Merger {
  Expression expression;
  std::vector<Operand*> inputs;

  int input(Operand* operand) {
    if (operand->constant() && operand->elements() == 1)
      return expression.constant(static_cast<float>(real_at(*operand, 0)));
    auto found = std::ranges::find_if(inputs, [&](const Operand* known) { return same_elements(*known, *operand); });
    if (found == inputs.end()) found = inputs.insert(found, operand);
    return expression.input(static_cast<int>(found - inputs.begin()));
  }

  // Returns the position of the result.
  int append(const Expression& other, FunctionRef<int(size_t)> input_term) {
    std::vector<uint8_t> moved;
    for (Term term : other.terms) {
      uint8_t* const operands[] = {&term.a, &term.b, &term.c};
      for (int i = 0; i < arity(term.op); ++i) *operands[i] = moved[*operands[i]];
      moved.push_back(static_cast<uint8_t>(term.op == Opcode::kInput ? input_term(term.a) : expression.add(term)));
    }
    return moved.back();
  }

  // What the consumer would read, had the result been stored in this type; -1 if no term can say so.
  int stored(int result, const TensorType& type) {
    if (type.data == DataType::kFloat32) return result;
    if (type.data == DataType::kBool) return expression.apply(Opcode::kNotEqual, result, expression.constant(0));
    return type.scale != 0 && element_bits(type.data) <= 16 ? expression.quantize(result, type) : -1;
  }

  bool fits(int result) const {
    return !inputs.empty() && inputs.size() <= Expression::kMaxInputs &&
           expression.terms.size() <= Expression::kMaxTerms && result + 1 == static_cast<int>(expression.terms.size());
  }
};

class ElementwiseFuser {
 public:
  ElementwiseFuser(Program& program, InstructionTest has_kernel)
      : program_(program), flow_(program), has_kernel_(has_kernel) {}

  void run() {
    for (Instruction& consumer : program_.instructions) {
      if (!is_formula(consumer, has_kernel_)) continue;
      merge(consumer, nullptr, nullptr);
      for (size_t i = 0; i < consumer.inputs.size();) i = absorb(consumer, consumer.inputs[i]) ? 0 : i + 1;
    }
    flow_.erase_removed();
  }

 private:
  bool absorb(Instruction& consumer, Operand* link) {
    Instruction* producer = flow_.private_producer(link, consumer);
    // A result that is broadcast would be computed many times over.
    if (producer == nullptr || !is_formula(*producer, has_kernel_) ||
        link->elements() != consumer.outputs[0]->elements())
      return false;
    const auto follows_reshape = [&](const Operand* input) { return input->elements() == link->elements(); };
    if (link->shape != producer->outputs[0]->shape && !std::ranges::all_of(producer->inputs, follows_reshape)) {
      return false;
    }
    return merge(consumer, producer, link);
  }

  bool merge(Instruction& consumer, Instruction* producer, Operand* link) {
    Merger merger;
    int linked = 0;
    if (producer != nullptr) {
      const bool reshaped = link->shape != producer->outputs[0]->shape;
      linked = merger.append(producer->as<Elementwise>()->expression, [&](size_t i) {
        Operand* input = producer->inputs[i];
        return merger.input(reshaped ? program_.add_view(input, input->type, link->shape) : input);
      });
      // Rounding twice to the same grid is rounding once.
      const TensorType& output = consumer.outputs[0]->type;
      const bool same_grid = consumer.as<Elementwise>()->expression.terms.size() == 1 && link->type.scale != 0 &&
                             output.scale != 0 &&
                             Expression::quantization(0, link->type) == Expression::quantization(0, output);
      if (!same_grid) linked = merger.stored(linked, link->type);
    }
    if (linked < 0) return false;
    const int result = merger.append(consumer.as<Elementwise>()->expression, [&](size_t i) {
      return producer != nullptr && consumer.inputs[i]->root() == link->root() ? linked
                                                                               : merger.input(consumer.inputs[i]);
    });
    // Between bytes, a table and a two-input kernel each beat the detour through floats.
    const bool between_bytes = producer != nullptr && is_8_bit_integer(link->type.data) &&
                               consumer.as<Elementwise>()->expression.terms.size() > 1;
    if (!merger.fits(result) || (between_bytes && merger.inputs.size() > 1)) return false;

    flow_.drop(consumer);
    if (producer != nullptr) flow_.remove(*producer);
    auto fused = std::make_shared<Elementwise>();
    fused->expression = std::move(merger.expression);
    consumer.primitive = std::move(fused);
    consumer.inputs = std::move(merger.inputs);
    flow_.add(consumer);
    return true;
  }

  Program& program_;
  Dataflow flow_;
  InstructionTest has_kernel_;
};

}  // namespace

void fuse_elementwise(Program& program, InstructionTest has_kernel) { ElementwiseFuser(program, has_kernel).run(); }

}  // namespace rp
