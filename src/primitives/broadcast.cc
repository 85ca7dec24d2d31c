#include "primitives/broadcast.h"

namespace rp {

Shape broadcast_strides(const Shape& from, const Shape& to) {
  const Shape aligned = from.extended(to.rank());
  Shape strides = aligned.strides();
  for (int axis = 0; axis < to.rank(); ++axis) {
    if (aligned[axis] == 1) strides[axis] = 0;
  }
  return strides;
}

Broadcast::Broadcast(const Shape& output, std::span<Operand* const> inputs) : extents(output) {
  const size_t count = inputs.size();
  for (size_t i = 0; i < count; ++i) strides[i] = broadcast_strides(inputs[i]->shape, output);
  const auto erase = [&](int axis) {
    extents.erase(axis);
    for (size_t i = 0; i < count; ++i) strides[i].erase(axis);
  };
  for (int axis = extents.rank() - 1; axis >= 0; --axis) {
    bool joins_next = axis + 1 < extents.rank();
    for (size_t i = 0; i < count && joins_next; ++i) {
      joins_next = strides[i][axis] == strides[i][axis + 1] * extents[axis + 1];
    }
    if (joins_next) extents[axis + 1] *= extents[axis];
    if (joins_next || extents[axis] == 1) erase(axis);
  }
  if (extents.rank() == 0) {
    extents.push_back(1);
    for (size_t i = 0; i < count; ++i) strides[i].push_back(0);
  }
}

}  // namespace rp
