#include "import/tflite/flatbuffer.h"

#include <flatbuffers/table.h>

#include <algorithm>

namespace rp::tflite {
namespace {

constexpr size_t kOffsetSize = sizeof(flatbuffers::uoffset_t);

// Offsets may share what they point to, so a small file can describe a huge model. No real one comes near this ratio.
constexpr uint64_t kMostReadPerByte = 32;

const uint8_t* as_raw(const std::byte* address) { return reinterpret_cast<const uint8_t*>(address); }

}  // namespace

struct FlatBuffer::Checker {
  explicit Checker(Bytes all)
      : bytes(all.first(std::min<size_t>(all.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1))),
        verifier(as_raw(bytes.data()), bytes.size(), /*_max_depth=*/1, /*_max_tables=*/UINT32_MAX),
        allowance(kMostReadPerByte * bytes.size()) {}

  bool require(bool condition) {
    damaged |= !condition;
    return !damaged;
  }
  bool spend(size_t amount) {
    if (require(amount <= allowance)) allowance -= amount;
    return !damaged;
  }
  size_t position(const std::byte* address) const { return static_cast<size_t>(address - bytes.data()); }
  const std::byte* follow(const std::byte* address) {
    const flatbuffers::uoffset_t offset = verifier.VerifyOffset(position(address));
    return require(offset != 0) ? address + offset : nullptr;
  }

  Bytes bytes;
  flatbuffers::Verifier verifier;
  uint64_t allowance;
  bool damaged = false;
};

FlatBuffer::FlatBuffer(Bytes bytes) : checker_(std::make_unique<Checker>(bytes)) {}

FlatBuffer::~FlatBuffer() = default;

Table FlatBuffer::root() { return {checker_.get(), checker_->bytes.data()}; }

bool FlatBuffer::damaged() const { return checker_->damaged; }

Table::Table(FlatBuffer::Checker* checker, const std::byte* address) : checker_(checker) {
  const std::byte* start = checker->follow(address);
  if (start != nullptr && checker->require(checker->verifier.VerifyTableStart(as_raw(start)))) {
    checker->verifier.EndTable();
    data_ = start;
  }
}

const std::byte* Table::scalar(int field, size_t size) const {
  if (!present()) return nullptr;
  const auto entry = static_cast<flatbuffers::voffset_t>(sizeof(flatbuffers::voffset_t) * (2 + field));
  const size_t offset = reinterpret_cast<const flatbuffers::Table*>(data_)->GetOptionalFieldOffset(entry);
  if (offset == 0) return nullptr;
  return checker_->require(checker_->verifier.Verify(checker_->position(data_) + offset, size)) ? data_ + offset
                                                                                                : nullptr;
}

Bytes Table::vector(int field, size_t element_size) const {
  const std::byte* address = scalar(field, kOffsetSize);
  const std::byte* start = address != nullptr ? checker_->follow(address) : nullptr;
  size_t end = 0;
  if (start == nullptr ||
      !checker_->require(checker_->verifier.VerifyVectorOrString(as_raw(start), element_size, &end))) {
    return {};
  }
  return {start + kOffsetSize, checker_->bytes.data() + end};
}

Bytes Table::charged(Bytes bytes) const { return bytes.empty() || !checker_->spend(bytes.size()) ? Bytes() : bytes; }

std::string_view Table::text(int field) const {
  const Bytes characters = charged(vector(field, 1));
  return {reinterpret_cast<const char*>(characters.data()), characters.size()};
}

Table Table::table(int field) const {
  const std::byte* address = scalar(field, kOffsetSize);
  return address != nullptr ? Table(checker_, address) : Table();
}

std::vector<Table> Table::tables(int field) const {
  const Bytes offsets = charged(vector(field, kOffsetSize));
  std::vector<Table> result;
  result.reserve(offsets.size() / kOffsetSize);
  for (size_t at = 0; at < offsets.size(); at += kOffsetSize) result.push_back({checker_, &offsets[at]});
  return result;
}

}  // namespace rp::tflite
