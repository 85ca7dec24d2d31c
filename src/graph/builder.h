#pragma once

#include <span>

#include "graph/program.h"

namespace rp {

// Appends to a Program, and folds whatever has only constant inputs: that is how shape arithmetic disappears.
//
// The first failure sticks. After it every call returns a harmless empty operand and nothing more is recorded, so a
// lowering reads as a formula and is checked once at its end. Code that reads the shape or data of an operand that it
// built itself checks failed() first.
class Builder {
 public:
  // Small enough that a plan's constants stay small, as in the zeros of a FILL.
  static constexpr size_t kDefaultFoldLimit = size_t{16} << 10;

  explicit Builder(Program& program) : program_(program) {}

  // The source operator of the instructions that follow.
  void set_source(int source) { source_ = source; }
  // Constants are folded where the result takes at most this many bytes.
  void set_fold_limit(size_t bytes) { fold_limit_ = bytes; }

  bool failed() const { return !status_.ok(); }
  Status take_status() { return std::move(status_); }
  // Records a failure, if `status` is one and is the first. Returns whether there has been none.
  bool check(Status status);
  // Records a failure and returns the empty operand.
  Operand* fail(Status status);
  Operand* failure();

  Operand* input(const TensorType& type, const Shape& shape);
  Operand* model_constant(const Tensor& tensor);
  // A copy of `data`, or zero bytes if it is null, which the caller may then fill in.
  Operand* constant(const TensorType& type, const Shape& shape, const void* data = nullptr);
  // The real number `value` in any type; 0 also makes an empty string.
  Operand* scalar(const TensorType& type, double value);
  // A one-dimensional constant of an integer type.
  Operand* integers(DataType type, std::span<const int64_t> values);
  // Likewise: `count` integers from `first`, in steps of `step`.
  Operand* sequence(DataType type, int64_t count, int64_t first = 0, int64_t step = 1);

  // The same elements in another shape.
  Operand* reshape(Operand* x, const Shape& shape);
  // The same bytes with another meaning, such as without their quantisation.
  Operand* reinterpret(Operand* x, const TensorType& type) { return view(x, type, x->shape, 0); }
  Operand* view(Operand* x, const TensorType& type, const Shape& shape, size_t byte_offset);

  template <class P>
  Operand* emit(P primitive, std::vector<Operand*> inputs, const TensorType& type, const Shape& shape) {
    Operand* output = result(type, shape);
    emit(std::make_shared<P>(std::move(primitive)), std::move(inputs), {output});
    return failed() ? failure() : output;
  }
  // For several outputs: each comes from result().
  Operand* result(const TensorType& type, const Shape& shape);
  void emit(std::shared_ptr<const Primitive> primitive, std::vector<Operand*> inputs, std::vector<Operand*> outputs);

 private:
  bool allocate_constant(Operand* operand);
  void fold(const Instruction& instruction);

  Program& program_;
  Status status_;
  Operand* failure_ = nullptr;
  int source_ = -1;
  size_t fold_limit_ = kDefaultFoldLimit;
};

}  // namespace rp
