#include "graph/program.h"

namespace rp {

Operand* Program::add_operand(const TensorType& type, const Shape& shape, Operand::Role role) {
  Operand& operand = operands.emplace_back();
  operand.type = type;
  operand.shape = shape;
  operand.id = static_cast<int>(operands.size()) - 1;
  operand.role = role;
  return &operand;
}

Operand* Program::add_view(Operand* of, const TensorType& type, const Shape& shape, size_t byte_offset) {
  Operand* view = add_operand(type, shape, of->role);
  view->base = of->root();
  view->offset = of->offset + byte_offset;
  if (of->constant()) view->data = of->as<std::byte>() + byte_offset;
  return view;
}

}  // namespace rp
