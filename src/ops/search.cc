#include "ops/search.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/elements.h"
#include "base/watch.h"
#include "graph/host_call.h"
#include "graph/lowering.h"
#include "primitives/elementwise.h"
#include "primitives/gather.h"
#include "primitives/reduce.h"
#include "primitives/sort.h"

namespace rp::ops {
namespace {

// Bytes that are equal where the elements are.
std::string_view key_of(const Tensor& x, int64_t index) {
  if (x.type.data == DataType::kString) return x.as<Text>()[index].view();
  if (is_float(x.type.data) && real_at(x, index) == 0) return {};  // Zero has two signs.
  return {x.as<char>() + byte_size(x.type.data, index), element_size(x.type.data)};
}

}  // namespace

Status TopK::lower(Lowering& b) const {
  int64_t count = 0;
  RP_TRY(b.read_integer(1, count));
  Operand* x = b.in(0);
  Operand* positions = largest_positions(b, x, count, b.output_type(1, DataType::kInt32).data);
  b.set_output(1, positions);
  return b.failed() ? Status() : b.finish(gather_along(b, x, x->rank() - 1, positions, x->rank() - 1));
}

Status Bucketize::lower(Lowering& b) const {
  if (!std::is_sorted(boundaries.begin(), boundaries.end()))
    return invalid_model("its boundaries are not sorted; export the model again");
  Operand* x = b.in(0);
  Operand* edges = b.constant(DataType::kFloat32, {std::ssize(boundaries)}, boundaries.data());
  Operand* passed = unary(b, Opcode::kNot, binary(b, Opcode::kLess, b.reshape(x, {x->elements(), 1}), edges));
  return b.finish(b.reshape(reduce(b, Reduce::Mode::kSum, passed, 0b10, DataType::kInt32), x->shape));
}

Status Where::run(HostCall& call) const {
  const Tensor& x = *call.in(0);
  if (!is_real(x.type.data)) return unsupported("it can't test {} tensors; compare them with zero first", x.type.data);
  constexpr int64_t kChunk = 256;
  // Lists those of a chunk without a branch, since hits come at random.
  int64_t hits[kChunk];
  const auto find_hits = [&](int64_t start) {
    const int64_t length = std::min(kChunk, x.elements() - start);
    double values[kChunk];
    const uint8_t* flags = x.type.data == DataType::kBool ? x.as<uint8_t>() + start : nullptr;
    if (flags == nullptr) read_elements(x, start, 1, length, values);
    int64_t found = 0;
    for (int64_t i = 0; i < length; ++i) {
      hits[found] = start + i;
      found += flags != nullptr ? flags[i] != 0 : values[i] != 0;
    }
    return std::span(hits, static_cast<size_t>(found));
  };
  const int64_t elements = x.elements();
  const int rank = x.rank();
  int64_t count = 0;
  Pacer pacer;
  for (int64_t start = 0; start < elements; start += kChunk) {
    RP_TRY(pacer.step(kChunk));
    count += std::ssize(find_hits(start));
  }
  RP_TRY(call.out(0).allocate(DataType::kInt64, {count, rank}));
  auto* output = call.out(0).as<int64_t>();
  const int64_t* sizes = x.shape.begin();
  int64_t position[kMaxRank] = {};
  for (int64_t start = 0, last = 0; rank > 0 && start < elements; start += kChunk) {
    RP_TRY(pacer.step(kChunk));
    for (const int64_t hit : find_hits(start)) {
      position[rank - 1] += hit - std::exchange(last, hit);
      for (int axis = rank - 1; position[axis] >= sizes[axis]; --axis) {
        position[axis - 1] += position[axis] / sizes[axis];
        position[axis] %= sizes[axis];
      }
      for (int axis = 0; axis < rank; ++axis) *output++ = position[axis];
    }
  }
  return {};
}

Status Unique::run(HostCall& call) const {
  const Tensor& x = *call.in(0);
  const DataType type = call.output_type(1, index_type).data;
  if (x.rank() != 1 || !is_integer(type) || !(is_real(x.type.data) || x.type.data == DataType::kString)) {
    return invalid_data("it needs a vector and integer positions, not {} and {}", x, type);
  }
  const auto length = static_cast<size_t>(x.elements());
  const size_t buckets = std::bit_ceil(2 * length + 1);
  void* memory = nullptr;
  RP_TRY(call.scratch().allocate((buckets + length) * sizeof(int64_t), memory));
  RP_TRY(call.out(1).allocate(type, x.shape));

  // An open hash table of places in `firsts`, which lists where each distinct element first appears.
  auto* table = static_cast<int64_t*>(memory);
  int64_t* firsts = std::fill_n(table, buckets, -1);
  int64_t count = 0;
  Pacer pacer;
  for (int64_t i = 0; i < x.elements(); ++i) {
    const std::string_view key = key_of(x, i);
    RP_TRY(pacer.step(4 + std::ssize(key)));
    size_t bucket = std::hash<std::string_view>()(key) & (buckets - 1);
    while (table[bucket] >= 0 && key_of(x, firsts[table[bucket]]) != key) bucket = (bucket + 1) & (buckets - 1);
    if (table[bucket] < 0) firsts[table[bucket] = count++] = i;
    set_integer(call.out(1), i, table[bucket]);
  }

  RP_TRY(call.out(0).allocate(x.type, {count}));
  const auto at = [](const Tensor& tensor, int64_t index) {
    return tensor.as<std::byte>() + byte_size(tensor.type.data, index);
  };
  for (int64_t i = 0; i < count; ++i) std::memcpy(at(call.out(0), i), at(x, firsts[i]), element_size(x.type.data));
  return {};
}

Status SearchSorted::run(HostCall& call) const {
  const Tensor& rows = *call.in(0);
  const Tensor& values = *call.in(1);
  if (rows.rank() != 2 || values.rank() != 2 || rows.shape[0] != values.shape[0] || !is_real(rows.type.data) ||
      values.type.data != rows.type.data) {
    return invalid_data("it needs two matrices of numbers with equally many rows, not {} and {}; check the inputs",
                        rows, values);
  }
  RP_TRY(call.allocate_indices(0, DataType::kInt32, values.shape));
  const auto is_less = [](const Tensor& x, int64_t i, const Tensor& y, int64_t j) {
    return is_float(x.type.data) ? real_at(x, i) < real_at(y, j) : integer_at(x, i) < integer_at(y, j);
  };
  Pacer pacer;
  for (int64_t i = 0; i < values.elements(); ++i) {
    RP_TRY(pacer.step(16));
    const int64_t first = i / values.shape[1] * rows.shape[1];
    int64_t low = first;
    for (int64_t high = first + rows.shape[1]; low < high;) {
      const int64_t middle = (low + high) / 2;
      if (after_equals ? !is_less(values, i, rows, middle) : is_less(rows, middle, values, i)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    set_integer(call.out(0), i, low - first);
  }
  return {};
}

}  // namespace rp::ops
