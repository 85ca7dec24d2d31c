#include "ops/ragged.h"

#include <algorithm>
#include <cmath>

#include "base/elements.h"
#include "base/integer.h"
#include "base/watch.h"
#include "graph/host_call.h"
#include "primitives/copy.h"

namespace rp::ops {
namespace {

using Partition = RaggedToDense::Partition;

constexpr size_t kFirstPartition = 3;
constexpr int64_t kDropped = -1;

Status bad_partition() { return invalid_data("its rows are out of order or don't cover its values; check the inputs"); }

// The row of each element of the next axis, which never falls.
Status read_rows(HostCall& call, const Tensor& given, Partition kind, int64_t rows, std::span<int64_t>& row_of) {
  const int64_t count = given.elements();
  if (kind == Partition::kRowOfEach) {
    RP_TRY(call.scratch().allocate(count, row_of));
    read_elements(given, 0, 1, count, row_of.data());
    const bool valid =
        std::is_sorted(row_of.begin(), row_of.end()) && (count == 0 || (row_of[0] >= 0 && row_of.back() < rows));
    return valid ? Status() : bad_partition();
  }
  if (kind != Partition::kRowSplits || count != rows + 1 || integer_at(given, 0) != 0) return bad_partition();
  const int64_t total = integer_at(given, rows);
  if (total < 0) return bad_partition();
  RP_TRY(call.scratch().allocate(total, row_of));
  for (int64_t row = 0, start = 0; row < rows; ++row) {
    const int64_t end = integer_at(given, row + 1);
    if (end < start || end > total) return bad_partition();
    std::fill(row_of.begin() + std::exchange(start, end), row_of.begin() + end, row);
  }
  return {};
}

// Turns each element's row into its place in the dense tensor so far. A negative `width` becomes that of the longest
// row.
void place_elements(std::span<const int64_t> row_places, std::span<int64_t> elements, int64_t& width) {
  const auto for_each_row = [&](const auto& visit) {
    for (auto first = elements.begin(); first != elements.end();) {
      const auto end = std::upper_bound(first, elements.end(), *first);
      visit(std::span(std::exchange(first, end), end));
    }
  };
  if (width < 0) {
    width = 0;
    for_each_row([&](std::span<int64_t> row) { width = std::max<int64_t>(width, std::ssize(row)); });
  }
  for_each_row([&](std::span<int64_t> row) {
    const int64_t base = row_places[static_cast<size_t>(row[0])];
    for (int64_t column = 0; int64_t & element : row) {
      element = base == kDropped || column >= width ? kDropped : saturating_add(saturating_mul(base, width), column);
      ++column;
    }
  });
}

Status fill(const Tensor& padding, const Tensor& result) {
  Shape common;
  RP_TRY(broadcast_shapes(padding.shape, result.shape, common));
  if (common != result.shape) return invalid_data("padding {} doesn't fit {}; check the inputs", padding, result);
  const size_t size = element_size(result.type.data);
  const Layout repeated = Layout::broadcast(padding.shape, common.extended(std::max(common.rank(), 1)));
  const Region region{0, repeated.extents, repeated.strides, repeated.extents.strides()};
  if (result.elements() != 0) region.copy(padding.as<std::byte>(), result.as<std::byte>(), static_cast<int64_t>(size));
  return {};
}

// The shape of what each index stands for.
Status slice_shape(const HostCall& call, size_t indices, size_t slices, Shape& shape) {
  RP_TRY(call.expect_integers(indices));
  const Shape& outer = call.in(indices)->shape;
  const Tensor& whole = *call.in(slices);
  if (whole.rank() < outer.rank() || whole.shape.slice(0, outer.rank()) != outer || element_bits(whole.type.data) < 8) {
    return invalid_data("indices of shape {} don't fit {}; check the inputs", outer, whole);
  }
  shape = whole.shape.slice(outer.rank(), whole.rank());
  return {};
}

void copy_slice(const Tensor& from, int64_t source, const Tensor& to, int64_t target, int64_t elements) {
  const DataType type = to.type.data;
  std::memcpy(to.as<char>() + byte_size(type, target * elements), from.as<char>() + byte_size(type, source * elements),
              byte_size(type, elements));
}

}  // namespace

Status RaggedToDense::run(HostCall& call) const {
  const Tensor& values = *call.in(1);
  Shape wanted;
  if (call.in(0)->rank() != 0) RP_TRY(call.read_integers(0, wanted));
  RP_TRY(call.expect(2, values.type.data));
  if (kFirstPartition + partitions.size() != call.input_count() || values.rank() == 0 ||
      element_bits(values.type.data) < 8) {
    return bad_partition();
  }
  for (size_t input = kFirstPartition; input < call.input_count(); ++input) RP_TRY(call.expect_integers(input));
  const auto size_of = [&](int axis, int64_t fallback) {
    return axis < wanted.rank() && wanted[axis] >= 0 ? wanted[axis] : fallback;
  };

  const bool has_count = partitions[0] == Partition::kRowCount;
  int64_t rows = call.in(kFirstPartition)->elements() - 1;
  if (has_count) RP_TRY(call.read_integer(kFirstPartition, rows));
  if (rows < 0) return bad_partition();
  Shape shape{size_of(0, rows)};
  std::span<int64_t> places;
  RP_TRY(call.scratch().allocate(rows, places));
  for (int64_t row = 0; row < rows; ++row) places[static_cast<size_t>(row)] = row < shape[0] ? row : kDropped;
  for (size_t level = has_count ? 1 : 0; level < partitions.size(); ++level) {
    std::span<int64_t> inner;
    RP_TRY(read_rows(call, *call.in(kFirstPartition + level), partitions[level], std::ssize(places), inner));
    int64_t width = size_of(shape.rank(), -1);
    place_elements(places, inner, width);
    shape.push_back(width);
    places = inner;
  }
  if (std::ssize(places) != values.shape[0]) return bad_partition();
  for (int axis = 1; axis < values.rank(); ++axis) {
    if (size_of(shape.rank(), values.shape[axis]) != values.shape[axis]) {
      return unsupported("it can't resize the dense axes of {} to {}; pad or slice them apart", values, wanted);
    }
    shape.push_back(values.shape[axis]);
  }
  Slot& result = call.out(0);
  RP_TRY(result.allocate(values.type, shape));
  RP_TRY(fill(*call.in(2), result));
  for (int64_t i = 0; const int64_t place : places) {
    if (place != kDropped) copy_slice(values, i, result, place, values.shape.product(1, values.rank()));
    ++i;
  }
  return {};
}

Status PartitionSlices::run(HostCall& call) const {
  Shape each;
  RP_TRY(slice_shape(call, 1, 0, each));
  const Tensor& targets = *call.in(1);
  HeapVector<int64_t> counts;
  RP_TRY(counts.resize(call.scratch(), call.output_count()));
  for (int64_t i = 0; i < targets.elements(); ++i) {
    const int64_t target = integer_at(targets, i);
    if (static_cast<uint64_t>(target) >= counts.size()) {
      return invalid_data("index {} is out of range for {} partitions; check the inputs", target, counts.size());
    }
    ++counts[static_cast<size_t>(target)];
  }
  for (size_t output = 0; output < counts.size(); ++output) {
    Shape shape = each;
    shape.insert(0, std::exchange(counts[output], 0));
    RP_TRY(call.out(output).allocate(call.in(0)->type, shape));
  }
  for (int64_t i = 0; i < targets.elements(); ++i) {
    const auto target = static_cast<size_t>(integer_at(targets, i));
    copy_slice(*call.in(0), i, call.out(target), counts[target]++, each.elements());
  }
  return {};
}

Status StitchSlices::run(HostCall& call) const {
  const size_t parts = call.input_count() / 2;
  Shape each;
  int64_t rows = 0;
  for (size_t part = 0; part < parts; ++part) {
    const Shape before = each;
    RP_TRY(slice_shape(call, part, parts + part, each));
    RP_TRY(call.expect(parts + part, call.in(parts)->type.data));
    if (part != 0 && each != before) return invalid_data("slices {} and {} differ; check the inputs", before, each);
    for (int64_t i = 0; i < call.in(part)->elements(); ++i) {
      const int64_t index = integer_at(*call.in(part), i);
      if (index < 0) return invalid_data("index {} is negative; check the inputs", index);
      rows = std::max(rows, saturating_add(index, 1));
    }
  }
  Shape shape = each;
  shape.insert(0, rows);
  Slot& result = call.out(0);
  RP_TRY(result.allocate(call.in(parts)->type, shape));
  std::memset(result.data, 0, result.bytes());
  for (size_t part = 0; part < parts; ++part) {
    for (int64_t i = 0; i < call.in(part)->elements(); ++i) {
      copy_slice(*call.in(parts + part), i, result, integer_at(*call.in(part), i), each.elements());
    }
  }
  return {};
}

Status check_row_splits(const Tensor& splits, int64_t elements) {
  const int64_t count = splits.elements();
  if (splits.rank() != 1 || !is_integer(splits.type.data) || count == 0 || integer_at(splits, 0) != 0) {
    return bad_partition();
  }
  for (int64_t i = 1; i < count; ++i) {
    if (integer_at(splits, i) < integer_at(splits, i - 1)) return bad_partition();
  }
  return elements < 0 || integer_at(splits, count - 1) == elements ? Status() : bad_partition();
}

Status RaggedRange::run(HostCall& call) const {
  const DataType type = call.in(0)->type.data;
  if (!is_real(type)) return call.expect_integers(0);
  Shape shape{1};
  for (size_t i = 0; i < 3; ++i) {
    RP_TRY(call.expect(i, type, 0, 1));
    RP_TRY(broadcast_shapes(shape, call.in(i)->shape, shape));
  }
  const auto place = [&](size_t input, int64_t row) { return call.in(input)->elements() == 1 ? 0 : row; };
  const auto real = [&](size_t input, int64_t row) { return real_at(*call.in(input), place(input, row)); };
  const auto whole = [&](size_t input, int64_t row) { return integer_at(*call.in(input), place(input, row)); };
  Slot& splits = call.out(0);
  RP_TRY(call.allocate_indices(0, DataType::kInt64, {shape[0] + 1}));
  set_integer(splits, 0, 0);
  int64_t total = 0;
  for (int64_t row = 0; row < shape[0]; ++row) {
    double count = (real(1, row) - real(0, row)) / real(2, row);
    if (type == DataType::kFloat32) count = static_cast<float>(count);
    if (real(2, row) == 0 || !(count < static_cast<double>(INT32_MAX - total))) {
      return invalid_data("range {} has a step of 0 or too many values; check the inputs", row);
    }
    total += static_cast<int64_t>(std::ceil(std::max(count, 0.0)));
    set_integer(splits, row + 1, total);
  }
  RP_TRY(call.out(1).allocate(type, {total}));
  Pacer pacer;
  for (int64_t row = 0; row < shape[0]; ++row) {
    const int64_t first = integer_at(splits, row);
    for (int64_t i = 0, count = integer_at(splits, row + 1) - first; i < count; ++i) {
      RP_TRY(pacer.step());
      if (is_float(type)) {
        set_real(call.out(1), first + i, real(0, row) + static_cast<double>(i) * real(2, row));
      } else {
        set_integer(call.out(1), first + i, saturating_add(whole(0, row), saturating_mul(i, whole(2, row))));
      }
    }
  }
  return {};
}

Status PickRows::run(HostCall& call) const {
  const Tensor& splits = *call.in(0);
  const Tensor& rows = *call.in(1);
  RP_TRY(check_row_splits(splits, -1));
  RP_TRY(call.expect_integers(1));
  if (rows.rank() != 1) return unsupported("its indices are {}, not a vector; flatten them in the model", rows.shape);
  RP_TRY(call.out(0).allocate(splits.type, {rows.elements() + 1}));
  set_integer(call.out(0), 0, 0);
  int64_t total = 0;
  for (int64_t i = 0; i < rows.elements(); ++i) {
    const int64_t row = integer_at(rows, i);
    if (row < 0 || row >= splits.elements() - 1) return index_out_of_range(row, splits.elements() - 1);
    total = saturating_add(total, integer_at(splits, row + 1) - integer_at(splits, row));
    set_integer(call.out(0), i + 1, total);
  }
  RP_TRY(call.out(1).allocate(DataType::kInt64, {total}));
  auto* next = call.out(1).as<int64_t>();
  for (int64_t i = 0; i < rows.elements(); ++i) {
    const int64_t row = integer_at(rows, i);
    for (int64_t at = integer_at(splits, row), end = integer_at(splits, row + 1); at < end; ++at) *next++ = at;
  }
  return {};
}

Status RaggedPositions::run(HostCall& call) const {
  const int ragged = static_cast<int>(call.input_count()) - 1;
  const auto input = [&](int index) -> const Tensor& { return *call.in(static_cast<size_t>(index)); };
  const Shape& values = input(ragged).shape;
  if (values.rank() == 0) return bad_partition();
  const int rank = ragged + values.rank();
  RP_TRY(call.out(0).allocate(DataType::kInt64, {values.elements(), rank}));
  RP_TRY(call.out(1).allocate(DataType::kInt64, {rank}));
  auto* dense = call.out(1).as<int64_t>();
  std::copy(values.begin(), values.end(), dense + ragged);
  // Walking outwards, column `axis + 1` holds each element's index among all of that axis, until its row is known.
  auto* positions = call.out(0).as<int64_t>();
  for (int64_t i = 0; i < values.elements(); ++i) {
    int64_t rest = i;
    for (int axis = values.rank() - 1; axis >= 0; rest /= values[axis--]) {
      positions[i * rank + ragged + axis] = rest % values[axis];
    }
  }
  for (int axis = ragged - 1; axis >= 0; --axis) {
    const Tensor& splits = input(axis);
    RP_TRY(check_row_splits(splits, dense[axis + 1]));
    dense[axis] = splits.elements() - 1;
    dense[axis + 1] = 0;
    for (int64_t row = 0, i = 0; row < dense[axis]; ++row) {
      const int64_t start = integer_at(splits, row);
      const int64_t end = integer_at(splits, row + 1);
      dense[axis + 1] = std::max(dense[axis + 1], end - start);
      for (; i < values.elements() && positions[i * rank + axis + 1] < end; ++i) {
        positions[i * rank + axis] = row;
        positions[i * rank + axis + 1] -= start;
      }
    }
  }
  return {};
}

Status JoinSegments::run(HostCall& call) const {
  const Tensor& strings = *call.in(0);
  const Tensor& ids = *call.in(1);
  int64_t count = 0;
  RP_TRY(call.expect(0, DataType::kString, ids.rank(), kMaxRank));
  RP_TRY(call.expect_integers(1));
  RP_TRY(call.read_integer(2, count));
  if (strings.shape.slice(0, ids.rank()) != ids.shape) {
    return invalid_data("segments of shape {} don't fit strings of shape {}; check the inputs", ids.shape,
                        strings.shape);
  }
  Shape shape = strings.shape.slice(ids.rank(), strings.rank());
  const int64_t width = shape.elements();
  shape.insert(0, count);
  RP_TRY(call.out(0).allocate(DataType::kString, shape));
  std::span<HeapVector<char>> joined;
  RP_TRY(call.scratch().allocate(shape.elements(), joined));
  std::uninitialized_value_construct(joined.begin(), joined.end());
  for (int64_t i = 0; i < strings.elements(); ++i) {
    const int64_t id = integer_at(ids, i / width);
    if (id < 0 || id >= count) return index_out_of_range(id, count);
    HeapVector<char>& text = joined[static_cast<size_t>(id * width + i % width)];
    // As in TensorFlow, no separator follows empty strings at the start.
    if (text.size() != 0) RP_TRY(text.append(call.scratch(), separator));
    RP_TRY(text.append(call.scratch(), strings.as<Text>()[i].view()));
  }
  for (size_t i = 0; i < joined.size(); ++i) {
    RP_TRY(call.heap().copy_text({joined[i].begin(), joined[i].size()}, call.out(0).as<Text>()[i]));
  }
  return {};
}

}  // namespace rp::ops
