#include "ops/hash_table.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/fingerprint.h"
#include "base/watch.h"
#include "graph/host_call.h"

namespace rp::ops {
namespace {

// The bytes that stand for an element.
std::string_view key_at(const Tensor& keys, int64_t index) {
  if (keys.type.data == DataType::kString) return keys.as<Text>()[index].view();
  const size_t size = element_size(keys.type.data);
  return {keys.as<char>() + static_cast<size_t>(index) * size, size};
}

// Open addressing, at most half full.
struct Table : ResourceOf<Table> {
  static constexpr int64_t kEmpty = -1;

  Slot keys;
  Slot values;
  BumpHeap memory;
  std::span<int64_t> buckets;  // Positions in `keys`. Empty until the table is filled.
  int64_t size = 0;

  int64_t& bucket(std::string_view key) const {
    const size_t mask = buckets.size() - 1;
    size_t place = static_cast<size_t>(fingerprint64(key)) & mask;
    while (buckets[place] != kEmpty && key_at(keys, buckets[place]) != key) place = (place + 1) & mask;
    return buckets[place];
  }

  Status keep(Slot& slot, const Tensor& source) {
    RP_TRY(slot.assign(source));
    return source.type.data == DataType::kString ? memory.keep_text(slot.span<Text>()) : Status();
  }
};

}  // namespace

Status TableImport::run(HostCall& call) const {
  Table* table = nullptr;
  RP_TRY(call.resource(0, table));
  if (!table->buckets.empty()) return {};
  const Tensor& keys = *call.in(1);
  const Tensor& values = *call.in(2);
  const auto is_plain = [](DataType type) { return type == DataType::kString || is_real(type); };
  if (!is_plain(keys.type.data) || !is_plain(values.type.data) || keys.shape != values.shape) {
    return invalid_data("a table can't have keys {} and values {}; export the model again", keys, values);
  }
  RP_TRY(table->keep(table->keys, keys));
  RP_TRY(table->keep(table->values, values));
  const uint64_t buckets = std::bit_ceil(2 * static_cast<uint64_t>(keys.elements()) + 1);
  RP_TRY(table->memory.allocate(static_cast<int64_t>(buckets), table->buckets));
  std::fill(table->buckets.begin(), table->buckets.end(), Table::kEmpty);
  for (int64_t i = 0; i < keys.elements(); ++i) {
    int64_t& bucket = table->bucket(key_at(keys, i));
    if (bucket != Table::kEmpty) continue;  // The first of equal keys wins.
    bucket = i;
    ++table->size;
  }
  return {};
}

Status TableFind::run(HostCall& call) const {
  Table* table = nullptr;
  RP_TRY(call.resource(0, table));
  if (table->buckets.empty()) {
    return invalid_data("the table is read before it is filled; export the model with the table's initialiser");
  }
  const Tensor& keys = *call.in(1);
  const Tensor& fallback = *call.in(2);
  RP_TRY(call.expect(1, table->keys.type.data));
  RP_TRY(call.expect(2, table->values.type.data));
  if (fallback.elements() == 0) return invalid_data("its default value is empty; export the model again");
  Slot& result = call.out(0);
  RP_TRY(result.allocate(fallback.type, keys.shape));
  const size_t size = element_size(fallback.type.data);
  Pacer pacer;
  for (int64_t i = 0, count = keys.elements(); i < count; ++i) {
    RP_TRY(pacer.step(4 + std::ssize(key_at(keys, i))));
    const int64_t found = table->bucket(key_at(keys, i));
    const void* value =
        found == Table::kEmpty ? fallback.data : table->values.as<char>() + static_cast<size_t>(found) * size;
    std::memcpy(result.as<char>() + static_cast<size_t>(i) * size, value, size);
  }
  return {};
}

Status TableSize::run(HostCall& call) const {
  Table* table = nullptr;
  RP_TRY(call.resource(0, table));
  RP_TRY(call.out(0).allocate(DataType::kInt64, shape));
  *call.out(0).as<int64_t>() = table->size;
  return {};
}

Status SortedLookup::run(HostCall& call) const {
  RP_TRY(call.expect(0, DataType::kInt32, 1));
  RP_TRY(call.expect(1, DataType::kInt32, 1));
  const std::span<int32_t> wanted = call.in(0)->span<int32_t>();
  const std::span<int32_t> keys = call.in(1)->span<int32_t>();
  const Tensor& rows = *call.in(2);
  if (rows.rank() == 0 || rows.shape[0] != call.in(1)->elements() || element_bits(rows.type.data) < 8) {
    return invalid_data("it has {} keys for the rows of {}; export the model again", keys.size(), rows);
  }
  RP_TRY(call.out(0).allocate(rows.type, rows.shape.with(0, call.in(0)->elements())));
  RP_TRY(call.out(1).allocate(DataType::kUint8, call.in(0)->shape));
  const size_t row_bytes = byte_size(rows.type.data, rows.shape.product(1, rows.rank()));
  std::memset(call.out(0).data, 0, call.out(0).bytes());
  for (size_t i = 0; i < wanted.size(); ++i) {
    const auto row = static_cast<size_t>(std::lower_bound(keys.begin(), keys.end(), wanted[i]) - keys.begin());
    const bool found = row < keys.size() && keys[row] == wanted[i];
    if (found) std::memcpy(call.out(0).as<char>() + i * row_bytes, rows.as<char>() + row * row_bytes, row_bytes);
    call.out(1).as<uint8_t>()[i] = found ? 1 : 0;
  }
  return {};
}

}  // namespace rp::ops
