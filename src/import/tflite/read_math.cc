#include "import/tflite/readers.h"

#include "ops/conversion.h"
#include "ops/elementwise.h"
#include "ops/reduction.h"
#include "ops/spectrum.h"

namespace rp::tflite {

Status read_unary(OperatorReader& r, Opcode opcode) {
  ops::Unary op;
  op.opcode = opcode;
  return r.finish(std::move(op));
}

Status read_binary(OperatorReader& r, Opcode opcode) {
  ops::Binary op;
  op.opcode = opcode;
  return r.finish(std::move(op));
}

Status read_swapped(OperatorReader& r, Opcode opcode) {
  ops::Binary op;
  op.opcode = opcode;
  op.swapped = true;
  return r.finish(std::move(op));
}

Status read_select(OperatorReader& r) {
  ops::Select op;
  op.vector_picks_rows = true;
  return r.finish(std::move(op));
}

Status read_complex_part(OperatorReader& r, ops::ComplexPart::Part part) {
  ops::ComplexPart op;
  op.part = part;
  return r.finish(std::move(op));
}

Status read_arithmetic(OperatorReader& r, Opcode opcode, OptionsType type) {
  enum { kActivation };
  ops::Binary op;
  op.opcode = opcode;
  op.swapped = false;
  op.activation = read_activation(r.options(type), kActivation);
  return r.finish(std::move(op));
}

Status read_relu(OperatorReader& r) {
  ops::Clip op;
  op.range = {.min = 0};
  return r.finish(std::move(op));
}

Status read_clip(OperatorReader& r, int min, int max) {
  ops::Clip op;
  op.range = {static_cast<float>(min), static_cast<float>(max)};
  return r.finish(std::move(op));
}

Status read_leaky_relu(OperatorReader& r) {
  enum { kAlpha };
  ops::LeakyRelu op;
  op.alpha = r.options(OptionsType::kLeakyRelu).get<float>(kAlpha);
  return r.finish(std::move(op));
}

Status read_gelu(OperatorReader& r) {
  enum { kApproximate };
  return read_unary(r, r.options(OptionsType::kGelu).flag(kApproximate) ? Opcode::kGeluTanh : Opcode::kGelu);
}

Status read_reduction(OperatorReader& r, Reduce::Mode mode) {
  enum { kKeepDims };
  ops::Reduction op;
  op.mode = mode;
  op.keep_dims = r.options(OptionsType::kReducer).flag(kKeepDims);
  return r.finish(std::move(op));
}

Status read_real_transform(OperatorReader& r) {
  ops::FourierTransform op;
  op.axes = 2;
  return r.finish(op);
}

Status read_cumsum(OperatorReader& r) {
  enum { kExclusive, kReverse };
  const Table options = r.options(OptionsType::kCumsum);
  ops::CumulativeSum op;
  op.exclusive = options.flag(kExclusive);
  op.reverse = options.flag(kReverse);
  return r.finish(std::move(op));
}

Status read_fake_quant(OperatorReader& r) {
  enum { kMin, kMax, kBits, kNarrowRange };
  const Table options = r.options(OptionsType::kFakeQuant);
  ops::FakeQuantize op;
  op.min = options.get<float>(kMin);
  op.max = options.get<float>(kMax);
  op.bits = options.get<int32_t>(kBits);
  op.narrow_range = options.flag(kNarrowRange);
  return r.finish(std::move(op));
}

}  // namespace rp::tflite
