#include "primitives/fft.h"

#include <bit>
#include <cmath>
#include <numbers>

#include "base/watch.h"

namespace rp {
namespace {

struct Complex {
  double real;
  double imaginary;
};

// `values` are in bit-reversed order, and `turns` are the first half of the roots of unity.
void transform(Complex* values, const Complex* turns, int64_t length, Pacer& pacer) {
  for (int64_t half = 1; half < length && pacer.step(length).ok(); half *= 2) {
    const int64_t spacing = length / (2 * half);
    for (Complex* low = values; low < values + length; low += 2 * half) {
      for (int64_t i = 0; i < half; ++i) {
        const Complex even = low[i];
        const Complex odd = low[i + half];
        const Complex turn = turns[i * spacing];
        const Complex turned{odd.real * turn.real - odd.imaginary * turn.imaginary,
                             odd.real * turn.imaginary + odd.imaginary * turn.real};
        low[i] = {even.real + turned.real, even.imaginary + turned.imaginary};
        low[i + half] = {even.real - turned.real, even.imaginary - turned.imaginary};
      }
    }
  }
}

// Adds one to an index whose bits are reversed.
int64_t next_reversed(int64_t index, int64_t length) {
  int64_t bit = length / 2;
  for (; (index & bit) != 0; bit /= 2) index ^= bit;
  return index | bit;
}

}  // namespace

size_t Fft::scratch_bytes(const Instruction& /*instruction*/) const {
  return sizeof(Complex) * static_cast<size_t>(length + length / 2);
}

Status Fft::run(const Instruction& instruction, void* scratch) const {
  const bool real = instruction.inputs[0]->type.data == DataType::kFloat32;
  const auto* input = instruction.inputs[0]->as<float>();
  auto* output = instruction.outputs[0]->as<float>();
  auto* values = static_cast<Complex*>(scratch);
  Complex* turns = values + length;
  Pacer pacer;
  for (int64_t i = 0; i < length / 2; ++i) {
    RP_TRY(pacer.step());
    const double angle = -2 * std::numbers::pi * static_cast<double>(i) / static_cast<double>(length);
    turns[i] = {std::cos(angle), std::sin(angle)};
  }
  const int64_t kept = real ? length / 2 + 1 : length;
  for (int64_t line = 0; line < outer * inner; ++line) {
    int64_t from = line / inner * length * inner + line % inner;
    for (int64_t i = 0, place = 0; i < length; ++i, from += inner, place = next_reversed(place, length)) {
      if (i % 4096 == 4095) RP_TRY(check_interrupt());
      values[place] = real ? Complex{input[from], 0} : Complex{input[2 * from], input[2 * from + 1]};
    }
    transform(values, turns, length, pacer);
    RP_TRY(pacer.step());
    for (int64_t i = 0, to = line / inner * kept * inner + line % inner; i < kept; ++i, to += inner) {
      output[2 * to] = static_cast<float>(values[i].real);
      output[2 * to + 1] = static_cast<float>(values[i].imaginary);
    }
  }
  return {};
}

Operand* fft(Builder& b, Operand* x, int axis) {
  const bool real = x->type.data == DataType::kFloat32;
  if (!real && x->type.data != DataType::kComplex64)
    return b.fail(unsupported("it can't transform {} tensors; cast them to float32", x->type.data));
  if (b.failed()) return b.failure();
  Fft step;
  step.outer = x->shape.product(0, axis);
  step.length = x->shape[axis];
  step.inner = x->shape.product(axis + 1, x->rank());
  if (!std::has_single_bit(static_cast<uint64_t>(step.length))) {
    return b.fail(unsupported("its length is {}; use a power of two", step.length));
  }
  return b.emit(step, {x}, DataType::kComplex64, real ? x->shape.with(axis, step.length / 2 + 1) : x->shape);
}

}  // namespace rp
