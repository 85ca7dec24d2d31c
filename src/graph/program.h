// A Program is a part of a Graph, lowered for one set of input shapes: a list of primitives whose shapes are all known.
// Back ends see nothing else.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "base/buffer.h"
#include "base/tensor.h"

namespace rp {

// A tensor of a Program. `data` is set from the start for a constant, and before each run for the others.
struct Operand : Tensor {
  enum class Role : uint8_t {
    kComputed,
    kInput,
    kConstant,       // Belongs to this program.
    kModelConstant,  // Lives as long as the model, so its address can key packed weights.
  };

  int id = 0;  // Its position in Program::operands.
  Role role = Role::kComputed;

  // A view is another shape or type for a contiguous part of `base`, which is itself no view. It has no producer of
  // its own: dependencies and lifetimes are those of root().
  Operand* base = nullptr;
  size_t offset = 0;  // In bytes.
  // Not 0 for the result of a step that writes its part of a join in place: the bytes from one row to the next.
  size_t row_stride = 0;

  std::shared_ptr<Buffer> storage;  // Of a kConstant that is no view.

  bool constant() const { return role == Role::kConstant || role == Role::kModelConstant; }
  Operand* root() { return base != nullptr ? base : this; }
  const Operand* root() const { return base != nullptr ? base : this; }
};

enum class PrimitiveKind : uint8_t {
  kElementwise,
  kCopy,
  kConv,
  kConvTranspose,
  kMatMul,
  kBlockMatMul,
  kPool,
  kResize,
  kReduce,
  kSoftmax,
  kGather,
  kScatter,
  kMovingCopy,
  kScan,
  kSort,
  kFft,
  kRecurrent,
  kIntegerLstm,
  kChain,  // The CPU back end's own, like the next two.
  kAttention,
  kNormalization,
  kGpu,   // The GPU back end's own.
  kHost,  // Has its reference kernel only, and runs on the host under every back end.
};

struct Epilogue;
struct Instruction;

// The attributes of one step, and its reference kernel. Those who create one check it, so that kernels can trust it.
class Primitive {
 public:
  explicit Primitive(PrimitiveKind kind) : kind_(kind) {}
  virtual ~Primitive() = default;

  PrimitiveKind kind() const { return kind_; }

  // The plain kernel: the oracle for tuned ones, and what folds constants. It allocates nothing, and fails only on
  // values that arrive in tensors.
  virtual Status run(const Instruction& instruction, void* scratch) const = 0;
  virtual size_t scratch_bytes(const Instruction& /*instruction*/) const { return 0; }

  // Whether output 0 may have the address of this input, which is as large. Every kernel for it must allow that.
  virtual bool may_overwrite(const Instruction& /*instruction*/, size_t /*input*/) const { return false; }

 private:
  PrimitiveKind kind_;
};

template <PrimitiveKind Kind>
struct PrimitiveOf : Primitive {
  static constexpr PrimitiveKind kKind = Kind;
  PrimitiveOf() : Primitive(Kind) {}
};

struct Instruction {
  std::shared_ptr<const Primitive> primitive;
  std::vector<Operand*> inputs;  // Null for an omitted one.
  std::vector<Operand*> outputs;
  int source = -1;  // The index of the file's operator that it came from.
  std::shared_ptr<const Epilogue> epilogue;

  // Null for another kind.
  template <class P>
  const P* as() const {
    return primitive->kind() == P::kKind ? static_cast<const P*>(primitive.get()) : nullptr;
  }
};

struct Program {
  std::deque<Operand> operands;
  std::vector<Instruction> instructions;
  std::vector<Operand*> inputs;
  // Each covers the whole of a computed root that no other output shares.
  std::vector<Operand*> outputs;

  Program() = default;
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  Operand* add_operand(const TensorType& type, const Shape& shape, Operand::Role role = Operand::Role::kComputed);
  Operand* add_view(Operand* of, const TensorType& type, const Shape& shape, size_t byte_offset = 0);
};

}  // namespace rp
