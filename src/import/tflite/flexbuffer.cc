#include "import/tflite/flexbuffer.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace rp::tflite {
namespace {

enum Type : uint8_t {
  kInt = 1,
  kUint,
  kFloat,
  kKey,
  kString,
  kIndirectInt,
  kIndirectUint,
  kIndirectFloat,
  kMap,
  kVector,
  kIntVector,
  kUintVector,
  kFloatVector,
  kKeyVector,
  kStringVector,
  kBlob = 25,
  kBool
};

}  // namespace

// The last byte is the width of the root, and the one before it the root's type.
FlexValue FlexValue::root(Bytes bytes) {
  FlexValue whole;
  whole.bytes_ = bytes;
  const size_t width = whole.read(bytes.size() - 1, 1);
  return whole.at(bytes.size() - 2 - width, width, static_cast<uint8_t>(whole.read(bytes.size() - 2, 1)));
}

FlexValue FlexValue::at(size_t position, size_t stored_width, uint8_t packed_type) const {
  FlexValue value = *this;
  value.position_ = position;
  value.stored_width_ = stored_width;
  value.width_ = size_t{1} << (packed_type & 3);
  value.type_ =
      position < bytes_.size() && std::has_single_bit(stored_width) && stored_width <= 8 ? packed_type >> 2 : 0;
  return value;
}

uint64_t FlexValue::read(size_t position, size_t width) const {
  uint64_t value = 0;
  if (position < bytes_.size() && width <= std::min(sizeof(value), bytes_.size() - position)) {
    std::memcpy(&value, &bytes_[position], width);
  }
  return value;
}

// Offsets point backwards.
size_t FlexValue::follow(size_t position, size_t width) const {
  const uint64_t offset = read(position, width);
  return position < bytes_.size() && offset <= position ? position - static_cast<size_t>(offset) : bytes_.size();
}

FlexValue::Sequence FlexValue::sequence(size_t element_size) const {
  const size_t start = follow(position_, stored_width_);
  const uint64_t size = read(start - width_, width_);
  return size <= (bytes_.size() - start) / element_size ? Sequence{start, static_cast<size_t>(size)} : Sequence{};
}

FlexValue FlexValue::operator[](size_t index) const {
  if (type_ < kMap || type_ > kStringVector) return {};
  // Unless all elements have one type, a type byte for each follows them.
  const bool uniform = type_ >= kIntVector;
  const auto [start, size] = sequence(uniform ? width_ : width_ + 1);
  if (index >= size) return {};
  const uint64_t packed_type = uniform ? (type_ - kIntVector + kInt) << 2 : read(start + size * width_ + index, 1);
  return at(start + index * width_, width_, static_cast<uint8_t>(packed_type));
}

// Before a map's size are the offset and the width of its vector of keys.
FlexValue FlexValue::find(std::string_view key) const {
  if (type_ != kMap) return {};
  const auto [start, size] = sequence(width_ + 1);
  const size_t keys = follow(start - 3 * width_, width_);
  const auto key_width = static_cast<size_t>(read(start - 2 * width_, width_));
  for (size_t index = 0; index < size; ++index) {
    const Bytes name = bytes_.subspan(follow(keys + index * key_width, key_width));
    if (name.size() > key.size() && std::memcmp(name.data(), key.data(), key.size()) == 0 &&
        name[key.size()] == std::byte{0}) {
      return (*this)[index];
    }
  }
  return {};
}

double FlexValue::real(double fallback) const {
  const bool indirect = type_ >= kIndirectInt && type_ <= kIndirectFloat;
  const size_t width = indirect ? width_ : stored_width_;
  const uint64_t bits = read(indirect ? follow(position_, stored_width_) : position_, width);
  const size_t unused = 64 - 8 * width;
  switch (indirect ? type_ - kIndirectInt + kInt : type_) {
    case kInt: return static_cast<double>(static_cast<int64_t>(bits << unused) >> unused);
    case kUint:
    case kBool: return static_cast<double>(bits);
    case kFloat: return width == 8 ? std::bit_cast<double>(bits) : std::bit_cast<float>(static_cast<uint32_t>(bits));
    default: return fallback;
  }
}

int32_t FlexValue::integer(int32_t fallback) const {
  const double value = real(fallback);
  return std::isnan(value) ? fallback : static_cast<int32_t>(std::clamp<double>(value, INT32_MIN, INT32_MAX));
}

std::string_view FlexValue::text() const {
  if (type_ != kString && type_ != kBlob) return {};
  const auto [start, size] = sequence(1);
  return {reinterpret_cast<const char*>(bytes_.data()) + start, size};
}

}  // namespace rp::tflite
