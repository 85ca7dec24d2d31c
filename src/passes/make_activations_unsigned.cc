#include <algorithm>
#include <map>

#include "passes/dataflow.h"
#include "passes/program_passes.h"
#include "primitives/elementwise.h"

namespace rp {
namespace {

bool is_signed(const Operand* operand) {
  return operand != nullptr && operand->type.data == DataType::kInt8 && operand->type.scale != 0;
}

TensorType unsigned_type(const TensorType& type) { return {DataType::kUint8, type.scale, type.zero_point + 128}; }

// Each int8 root may have an unsigned twin. Instructions that can, write the twin; either is made from the other when
// someone needs it.
class Unsigner {
 public:
  explicit Unsigner(Program& program) : program_(program) {}

  void rewrite(Builder& b, Instruction& instruction) {
    const size_t flipped = inputs_to_flip(instruction);
    const bool formula = instruction.as<Elementwise>() != nullptr;
    for (size_t i = 0; i < instruction.inputs.size(); ++i) {
      Operand*& input = instruction.inputs[i];
      if (input == nullptr) continue;
      // A formula converts as it reads, and so takes what there is. The same goes for weights.
      const bool wanted =
          (i < flipped && !formula) || (flipped > 0 && (only_unsigned(input) || (formula && input->constant())));
      if (is_signed(input) && wanted) {
        input = unsigned_view(b, input, instruction.source);
      } else {
        restore(input, instruction.source);
      }
    }
    Operand*& output = instruction.outputs[0];
    if (flipped == 0 || !is_signed(output)) return;
    Twin& twin = twins_[output->root()];
    twin = {program_.add_operand(unsigned_type(output->type), output->shape), true};
    output = twin.operand;
  }

  void restore(Operand* operand, int source) {
    if (!only_unsigned(operand)) return;
    Twin& twin = twins_[operand->root()];
    convert_into(program_, twin.operand, operand->root(), source);
    twin.only = false;
  }

 private:
  struct Twin {
    Operand* operand = nullptr;
    bool only = false;  // The original has not been written.
  };

  bool only_unsigned(const Operand* operand) const {
    const auto found = twins_.find(operand->root());
    return found != twins_.end() && found->second.only;
  }

  // How many of the first inputs are activations that should be unsigned; 0 leaves the instruction as it is.
  size_t inputs_to_flip(const Instruction& instruction) const {
    const std::vector<Operand*>& inputs = instruction.inputs;
    if (instruction.outputs[0]->base != nullptr) return 0;
    const auto moves_unsigned = [&](size_t count) {
      const auto end = inputs.begin() + static_cast<ptrdiff_t>(count);
      return is_signed(instruction.outputs[0]) && std::all_of(inputs.begin(), end, is_signed) &&
             std::any_of(inputs.begin(), end, [&](const Operand* input) { return only_unsigned(input); });
    };
    switch (instruction.primitive->kind()) {
      case PrimitiveKind::kElementwise: return inputs.size();
      case PrimitiveKind::kConv:
      case PrimitiveKind::kMatMul:
      case PrimitiveKind::kPool:
      case PrimitiveKind::kResize:
      case PrimitiveKind::kReduce:
      case PrimitiveKind::kSoftmax: return 1;
      case PrimitiveKind::kCopy: return moves_unsigned(inputs.size()) ? inputs.size() : 0;
      case PrimitiveKind::kGather: return moves_unsigned(1) ? 1 : 0;
      default: return 0;
    }
  }

  Operand* unsigned_view(Builder& b, Operand* operand, int source) {
    Operand* root = operand->root();
    if (operand->constant() || !is_signed(root)) return convert(b, operand, unsigned_type(operand->type));
    Twin& twin = twins_[root];
    if (twin.operand == nullptr) {
      twin.operand = program_.add_operand(unsigned_type(root->type), root->shape);
      convert_into(program_, root, twin.operand, source);
    }
    return b.view(twin.operand, unsigned_type(operand->type), operand->shape, operand->offset);
  }

  Program& program_;
  std::map<const Operand*, Twin> twins_;
};

}  // namespace

Status make_activations_unsigned(Program& program) {
  Unsigner unsigner(program);
  RP_TRY(rewrite_instructions(program, [&](Builder& b, Instruction& instruction) {
    unsigner.rewrite(b, instruction);
    return false;
  }));
  for (Operand* output : program.outputs) unsigner.restore(output, -1);
  return {};
}

}  // namespace rp
