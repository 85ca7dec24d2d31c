#include "primitives/string_equal.h"

#include "base/watch.h"
#include "primitives/copy.h"

namespace rp {
namespace {

struct StringEqual : PrimitiveOf<PrimitiveKind::kHost> {
  Status run(const Instruction& instruction, void* /*scratch*/) const override {
    const Text* x = instruction.inputs[0]->as<Text>();
    const Text* y = instruction.inputs[1]->as<Text>();
    const Operand& output = *instruction.outputs[0];
    Pacer pacer;
    for (int64_t i = 0, count = output.elements(); i < count; ++i) {
      RP_TRY(pacer.step(1 + static_cast<int64_t>(x[i].size / 16)));
      output.as<bool>()[i] = x[i].view() == y[i].view();
    }
    return {};
  }
};

}  // namespace

Operand* string_equal(Builder& b, Operand* x, Operand* y) {
  Shape shape;
  if (!b.check(broadcast_shapes(x->shape, y->shape, shape))) return b.failure();
  return b.emit(StringEqual{}, {broadcast_to(b, x, shape), broadcast_to(b, y, shape)}, DataType::kBool, shape);
}

}  // namespace rp
