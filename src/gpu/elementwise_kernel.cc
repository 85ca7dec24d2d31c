#include "base/integer.h"
#include "gpu/kernels.h"
#include "primitives/broadcast.h"
#include "primitives/elementwise.h"

namespace rp::gpu {
namespace {

// Truncates and saturates.
void put_integer(float real, int32_t* words) {
  constexpr float kBeyond = 0x1p63F;
  const int64_t value = real >= kBeyond ? INT64_MAX : real > -kBeyond ? static_cast<int64_t>(real) : INT64_MIN;
  words[0] = static_cast<int32_t>(value);
  words[1] = static_cast<int32_t>(value >> 32);
}

void set_integer_terms(Launch& launch, const Expression& expression) {
  for (size_t t = 0; t < expression.terms.size(); ++t) {
    const Term& term = expression.terms[t];
    put_integer(term.op == Opcode::kClamp ? term.range.min : term.value, &launch.parameters.terms[t][0]);
    put_integer(term.range.max, &launch.parameters.terms[t][2]);
    launch.can_fault |= (term.op >= Opcode::kDiv && term.op <= Opcode::kFloorMod) || term.op == Opcode::kPow;
  }
}

}  // namespace

void lower_elementwise(const Site& site) {
  constexpr size_t kFirstExtent = 2;  // As in shaders/broadcast.glsl.
  constexpr size_t kMostOuterAxes = 7;
  const Elementwise& step = *site.instruction.as<Elementwise>();
  const std::vector<Operand*>& inputs = site.instruction.inputs;
  const Broadcast broadcast(site.out().shape, inputs);
  const bool integers = step.domain == Domain::kInteger;
  const int64_t length = broadcast.row_length();
  const bool whole_vectors = !integers && length % 4 == 0;
  const int outer_axes = broadcast.extents.rank() - 1;

  Launch& launch = site.launch(integers ? "integer" : "elementwise", whole_vectors);
  launch.set_sizes({broadcast.rows(), length});
  int64_t repeating = 0;
  for (size_t i = 0; i < inputs.size(); ++i) {
    launch.read(Launch::kFirstFormulaInput + i, inputs[i], whole_vectors);
    if (broadcast.step(i) == 0) repeating |= int64_t{1} << i;
    for (int axis = 0; axis < outer_axes; ++axis) {
      const size_t place = kFirstExtent + static_cast<size_t>(outer_axes - 1 - axis);
      launch.parameters.sizes[place] = static_cast<int32_t>(broadcast.extents[axis]);
      launch.parameters.sizes[place + (i + 1) * kMostOuterAxes] = static_cast<int32_t>(broadcast.strides[i][axis]);
    }
  }
  launch.set_variants({outer_axes, repeating});
  launch.set_formula(step.expression);
  if (integers) set_integer_terms(launch, step.expression);
  launch.cover(broadcast.rows() * (integers ? length : ceil_div<int64_t>(length, 4)));
}

}  // namespace rp::gpu
