#include "import/tensorflow/protobuf.h"

#include <cstring>

namespace rp::tensorflow {
namespace {

bool take_number(std::string_view& rest, size_t width, uint64_t& bits) {
  bits = 0;
  if (width != 0) {
    if (rest.size() < width) return false;
    std::memcpy(&bits, rest.data(), width);
    rest.remove_prefix(width);
    return true;
  }
  for (int shift = 0; shift < 64 && !rest.empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(rest[0]);
    rest.remove_prefix(1);
    bits |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return true;
  }
  return false;
}

bool take_field(std::string_view& rest, Field& field) {
  enum { kVarint = 0, kFixed64 = 1, kDelimited = 2, kFixed32 = 5 };
  uint64_t tag = 0;
  if (!take_number(rest, 0, tag) || tag > UINT32_MAX || tag >> 3 == 0) return false;
  field.number = static_cast<uint32_t>(tag >> 3);
  switch (tag & 7) {
    case kVarint: return take_number(rest, 0, field.bits);
    case kFixed64: return take_number(rest, 8, field.bits);
    case kFixed32: return take_number(rest, 4, field.bits);
    case kDelimited: break;
    default: return false;
  }
  uint64_t size = 0;
  if (!take_number(rest, 0, size) || size > rest.size()) return false;
  field.delimited = true;
  field.bytes = rest.substr(0, static_cast<size_t>(size));
  rest.remove_prefix(field.bytes.size());
  return true;
}

}  // namespace

Message::Cursor& Message::Cursor::operator++() {
  field_ = {};
  damaged_ = !rest_.empty() && !take_field(rest_, field_);
  if (damaged_) field_ = {};
  return *this;
}

bool Message::well_formed() const {
  Cursor cursor = begin();
  while (cursor != end()) ++cursor;
  return !cursor.damaged();
}

Field Message::find(uint32_t number) const {
  Field found;
  for (const Field& field : *this) {
    if (field.number == number) found = field;
  }
  return found;
}

bool Numbers::next(uint64_t& bits) {
  while (packed_.empty()) {
    if (!(cursor_ != nullptr)) return false;
    const Field field = *cursor_;
    ++cursor_;
    if (field.number != number_) continue;
    bits = field.bits;
    if (!field.delimited) return true;
    packed_ = field.bytes;
  }
  return take_number(packed_, width_, bits);
}

}  // namespace rp::tensorflow
