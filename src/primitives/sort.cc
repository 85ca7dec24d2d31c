#include "primitives/sort.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/elements.h"
#include "base/watch.h"

namespace rp {
namespace {

// An integer that orders as the float does.
int64_t sort_key(double value) {
  if (std::isnan(value)) return INT64_MAX;
  const auto magnitude = std::bit_cast<int64_t>(std::fabs(value));
  return value < 0 ? -magnitude : magnitude;
}

// As std::partial_sort, for distinct items. Quicksort cuts a long range into parts that are too short to delay a
// cancellation.
template <class Before>
Status sort_front(int64_t* first, int64_t* middle, int64_t* last, Before before, Pacer& pacer) {
  constexpr int64_t kShort = 1 << 14;
  while (last - first > kShort && first < middle) {
    const auto size = static_cast<uint64_t>(last - first);
    std::swap(first[(size * 0x9e3779b97f4a7c15U >> 16) % size], last[-1]);  // A pivot that no regular order defeats.
    int64_t* split = first;
    for (int64_t* item = first; item < last - 1; ++item) {
      RP_TRY(pacer.step());
      if (before(*item, last[-1])) std::swap(*item, *split++);
    }
    std::swap(*split, last[-1]);
    // Recursing into the smaller side bounds the depth.
    if (split - first < last - split) {
      RP_TRY(sort_front(first, std::min(middle, split), split, before, pacer));
      first = split + 1;
    } else {
      RP_TRY(sort_front(split + 1, middle, last, before, pacer));
      last = split;
    }
  }
  if (first < middle) std::partial_sort(first, std::min(middle, last), last, before);
  return pacer.step(last - first);
}

}  // namespace

size_t Sort::scratch_bytes(const Instruction& instruction) const {
  return byte_size(DataType::kInt64, 2 * instruction.inputs[0]->shape.last());
}

Status Sort::run(const Instruction& instruction, void* scratch) const {
  const Operand& input = *instruction.inputs[0];
  const Operand& output = *instruction.outputs[0];
  const int64_t length = input.shape.last();
  const int64_t count = output.shape.last();
  auto* keys = static_cast<int64_t*>(scratch);
  int64_t* order = keys + length;
  constexpr int64_t kPiece = 256;
  Pacer pacer;
  for (int64_t row = 0, rows = output.elements() / count; row < rows; ++row) {
    for (int64_t start = 0; start < length; start += kPiece) {
      const int64_t size = std::min(kPiece, length - start);
      RP_TRY(pacer.step(size));
      if (is_float(input.type.data)) {
        double reals[kPiece];
        read_elements(input, row * length + start, 1, size, reals);
        std::transform(reals, reals + size, keys + start, sort_key);
      } else {
        read_elements(input, row * length + start, 1, size, keys + start);
      }
      std::iota(order + start, order + start + size, start);
    }
    const auto before = [keys](int64_t a, int64_t b) { return keys[a] != keys[b] ? keys[a] > keys[b] : a < b; };
    RP_TRY(sort_front(order, order + count, order + length, before, pacer));
    write_elements(output, row * count, 1, count, order);
  }
  return {};
}

Operand* largest_positions(Builder& b, Operand* x, int64_t count, DataType type) {
  if (!is_real(x->type.data) || !is_integer(type)) {
    return b.fail(unsupported("it can't sort {} tensors into {} positions", x->type.data, type));
  }
  if (x->rank() == 0 || count < 0 || count > x->shape.last()) {
    return b.fail(
        invalid_data("shape {} doesn't have {} elements along its last axis; check the inputs", x->shape, count));
  }
  return b.emit(Sort{}, {x}, type, x->shape.with(x->rank() - 1, count));
}

}  // namespace rp
