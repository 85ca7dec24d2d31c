#include "graph/builder.h"

#include <algorithm>
#include <cstring>

#include "base/elements.h"
#include "base/watch.h"

namespace rp {

bool Builder::check(Status status) {
  if (!failed()) status_ = std::move(status);
  return !failed();
}

Operand* Builder::fail(Status status) {
  check(std::move(status));
  return failure();
}

Operand* Builder::failure() {
  if (failure_ == nullptr) failure_ = program_.add_operand(DataType::kFloat32, {0});
  return failure_;
}

Operand* Builder::input(const TensorType& type, const Shape& shape) {
  return program_.inputs.emplace_back(program_.add_operand(type, shape, Operand::Role::kInput));
}

Operand* Builder::model_constant(const Tensor& tensor) {
  Operand* operand = program_.add_operand(tensor.type, tensor.shape, Operand::Role::kModelConstant);
  operand->data = tensor.data;
  return operand;
}

bool Builder::allocate_constant(Operand* operand) {
  operand->storage = std::make_shared<Buffer>();
  if (!check(operand->storage->reserve(operand->bytes()))) return false;
  operand->role = Operand::Role::kConstant;
  operand->data = operand->storage->data();
  return true;
}

Operand* Builder::constant(const TensorType& type, const Shape& shape, const void* data) {
  Operand* operand = result(type, shape);
  if (failed() || !allocate_constant(operand)) return failure();
  if (data != nullptr) {
    std::memcpy(operand->data, data, operand->bytes());
  } else {
    std::memset(operand->data, 0, operand->bytes());
  }
  return operand;
}

Operand* Builder::scalar(const TensorType& type, double value) {
  Operand* operand = constant(type, {});
  if (failed()) return operand;
  Tensor real_part = *operand;
  if (is_complex(type.data))
    real_part.type = type.data == DataType::kComplex64 ? DataType::kFloat32 : DataType::kFloat64;
  set_real(real_part, 0, value);
  return operand;
}

Operand* Builder::integers(DataType type, std::span<const int64_t> values) {
  const auto count = static_cast<int64_t>(values.size());
  Operand* operand = constant(type, {count});
  if (!failed()) write_elements(*operand, 0, 1, count, values.data());
  return operand;
}

Operand* Builder::sequence(DataType type, int64_t count, int64_t first, int64_t step) {
  Operand* operand = constant(type, {count});
  for (int64_t i = 0; i < operand->elements(); ++i) set_integer(*operand, i, i == 0 ? first : first += step);
  return operand;
}

Operand* Builder::reshape(Operand* x, const Shape& shape) {
  if (!check(shape.validate())) return failure();
  if (shape.elements() != x->elements()) {
    return fail(invalid_data("can't reshape {} ({} elements) to {} ({} elements)", x->shape, x->elements(), shape,
                             shape.elements()));
  }
  return view(x, x->type, shape, 0);
}

Operand* Builder::view(Operand* x, const TensorType& type, const Shape& shape, size_t byte_offset) {
  if (!check(shape.validate())) return failure();
  if (byte_offset + byte_size(type.data, shape.elements()) > x->bytes()) {
    return fail(invalid_data("{}{} does not fit in {}", type.data, shape, *x));
  }
  // Reading numbers as addresses would let a model reach any memory.
  const auto holds_addresses = [](DataType data) { return data == DataType::kString || data == DataType::kVariant; };
  if (type.data != x->type.data && (holds_addresses(type.data) || holds_addresses(x->type.data))) {
    return fail(invalid_data("{} can't be read as {}", x->type.data, type.data));
  }
  if (byte_offset == 0 && type == x->type && shape == x->shape) return x;
  return program_.add_view(x, type, shape, byte_offset);
}

Operand* Builder::result(const TensorType& type, const Shape& shape) {
  if (!check(shape.validate())) return failure();
  if (element_bits(type.data) < 8) return fail(unsupported("{} tensors can't be computed", type.data));
  return program_.add_operand(type, shape);
}

void Builder::emit(std::shared_ptr<const Primitive> primitive, std::vector<Operand*> inputs,
                   std::vector<Operand*> outputs) {
  if (failed()) return;
  size_t bytes = 0;
  for (const Operand* output : outputs) bytes += output->bytes();
  if (bytes == 0) {
    for (Operand* output : outputs) allocate_constant(output);
    return;
  }
  const auto known = [](const Operand* input) { return input == nullptr || input->constant() || input->bytes() == 0; };
  const bool foldable = bytes <= fold_limit_ && std::ranges::all_of(inputs, known);
  Instruction instruction{std::move(primitive), std::move(inputs), std::move(outputs), source_};
  if (foldable) return fold(instruction);
  program_.instructions.push_back(std::move(instruction));
}

void Builder::fold(const Instruction& instruction) {
  for (Operand* output : instruction.outputs) {
    if (!allocate_constant(output)) return;
  }
  Buffer scratch;
  if (check(scratch.reserve(instruction.primitive->scratch_bytes(instruction)))) {
    check(instruction.primitive->run(instruction, scratch.data()));
    check(check_interrupt());  // A kernel that was cut short may not have said so.
  }
}

}  // namespace rp
