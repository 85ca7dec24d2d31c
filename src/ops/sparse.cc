#include "ops/sparse.h"

#include <algorithm>
#include <cstring>

#include "base/integer.h"
#include "graph/host_call.h"

namespace rp::ops {
namespace {

Status read_sparse_shape(const HostCall& call, size_t input, Shape& shape) {
  RP_TRY(call.expect(input, DataType::kInt64, 1));
  const Tensor& sizes = *call.in(input);
  if (sizes.elements() > kMaxRank) return unsupported("a sparse tensor can't have more than {} axes", kMaxRank);
  for (const int64_t size : sizes.span<int64_t>()) shape.push_back(size);
  return {};
}

Status check_positions(const HostCall& call, const Shape& dense) {
  RP_TRY(call.expect(0, DataType::kInt64, 2));
  const Tensor& positions = *call.in(0);
  if (positions.shape[1] != dense.rank() || std::ranges::any_of(dense, [](int64_t size) { return size < 0; })) {
    return invalid_data("positions {} don't fit a dense shape of {}; check the inputs", positions, dense);
  }
  for (int64_t i = 0; const int64_t index : positions.span<int64_t>()) {
    const int64_t size = dense[static_cast<int>(i++ % dense.rank())];
    if (index < 0 || index >= size) return index_out_of_range(index, size);
  }
  return {};
}

// A dense shape is never allocated, so it may be far larger than a tensor's.
int64_t dense_size(const Shape& shape) {
  int64_t size = 1;
  for (const int64_t extent : shape) size = saturating_mul(size, extent);
  return size;
}

}  // namespace

Status ReshapeSparse::run(HostCall& call) const {
  Shape from;
  Shape to;
  RP_TRY(read_sparse_shape(call, 1, from));
  RP_TRY(read_sparse_shape(call, 2, to));
  RP_TRY(check_positions(call, from));
  const Shape asked = to;
  const int64_t size = dense_size(from);
  if (const auto open = static_cast<int>(std::ranges::find(asked, -1) - asked.begin()); open < to.rank()) {
    to[open] = size / std::max<int64_t>(dense_size(asked.with(open, 1)), 1);
  }
  if (size == INT64_MAX || dense_size(to) != size ||
      std::ranges::any_of(to, [](int64_t extent) { return extent < 0; })) {
    return invalid_data("a sparse tensor of shape {} can't be reshaped to {}; check the inputs", from, asked);
  }
  const int64_t count = call.in(0)->shape[0];
  RP_TRY(call.out(0).allocate(DataType::kInt64, {count, to.rank()}));
  RP_TRY(call.out(1).allocate(DataType::kInt64, {to.rank()}));
  std::ranges::copy(to, call.out(1).as<int64_t>());
  const int64_t* given = call.in(0)->as<int64_t>();
  for (int64_t i = 0; i < count && to.rank() > 0; ++i) {
    int64_t flat = 0;
    for (const int64_t extent : from) flat = flat * extent + *given++;
    int64_t* position = call.out(0).as<int64_t>() + i * to.rank();
    for (int axis = to.rank() - 1; axis >= 0; flat /= to[axis--]) position[axis] = flat % to[axis];
  }
  return {};
}

Status FillEmptyRows::run(HostCall& call) const {
  Shape dense;
  RP_TRY(read_sparse_shape(call, 2, dense));
  RP_TRY(check_positions(call, dense));
  const Tensor& values = *call.in(1);
  const Tensor& filler = *call.in(3);
  const int64_t count = call.in(0)->shape[0];
  const int rank = dense.rank();
  if (rank == 0 || values.shape != Shape{count} || filler.elements() != 1 || filler.type.data != values.type.data ||
      element_bits(values.type.data) < 8) {
    return invalid_data("values {} and filler {} don't fit positions {}; check the inputs", values, filler,
                        *call.in(0));
  }
  RP_TRY(call.out(2).allocate(DataType::kBool, {dense[0]}));
  RP_TRY(call.out(3).allocate(DataType::kInt64, {count}));
  const int64_t* positions = call.in(0)->as<int64_t>();
  std::span<int64_t> next;  // For each row its count, and then its next free place.
  RP_TRY(call.scratch().allocate(dense[0], next));
  std::ranges::fill(next, 0);
  for (int64_t i = 0; i < count; ++i) ++next[static_cast<size_t>(positions[i * rank])];
  const int64_t total = count + std::ranges::count(next, 0);
  RP_TRY(call.out(0).allocate(DataType::kInt64, {total, rank}));
  RP_TRY(call.out(1).allocate(values.type, {total}));

  const size_t size = element_size(values.type.data);
  const auto put = [&](int64_t place, const int64_t* position, const std::byte* value) {
    std::copy_n(position, rank, call.out(0).as<int64_t>() + place * rank);
    std::memcpy(call.out(1).as<std::byte>() + static_cast<size_t>(place) * size, value, size);
  };
  int64_t start[kMaxRank] = {};
  for (int64_t place = 0; int64_t & entry : next) {
    if ((call.out(2).as<bool>()[start[0]] = entry == 0)) put(place++, start, filler.as<std::byte>());
    place += std::exchange(entry, place);
    ++start[0];
  }
  for (int64_t i = 0; i < count; ++i) {
    const int64_t place = call.out(3).as<int64_t>()[i] = next[static_cast<size_t>(positions[i * rank])]++;
    put(place, positions + i * rank, values.as<std::byte>() + static_cast<size_t>(i) * size);
  }
  return {};
}

}  // namespace rp::ops
