// Reads FlatBuffers without generated code. Each access is verified as it is made. One that fails marks the buffer as
// damaged and gives an empty result, so a reader goes on harmlessly and is checked once at its end.
#pragma once

#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>
#include <vector>

#include "base/mapped_file.h"

namespace rp::tflite {

class Table;

class FlatBuffer {
 public:
  // `bytes` are aligned to 4.
  explicit FlatBuffer(Bytes bytes);
  ~FlatBuffer();

  Table root();
  bool damaged() const;

  struct Checker;

 private:
  std::unique_ptr<Checker> checker_;
};

// Scalars in the file, which may be less aligned than their type.
template <class T>
class Array {
 public:
  explicit Array(Bytes bytes = {}) : bytes_(bytes) {}

  size_t size() const { return bytes_.size() / sizeof(T); }
  T operator[](size_t index) const {
    T value;
    std::memcpy(&value, bytes_.data() + index * sizeof(T), sizeof(T));
    return value;
  }
  template <class Wide = T>
  std::vector<Wide> to_vector() const {
    std::vector<Wide> values(size());
    for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<Wide>((*this)[i]);
    return values;
  }

 private:
  Bytes bytes_;
};

// A field is named by its position in the schema's table, where a union counts twice: its type, then its value.
// Absent tables, vectors and strings are empty.
class Table {
 public:
  Table() = default;

  bool present() const { return data_ != nullptr; }

  // `fallback` is the schema's default. As in TensorFlow Lite, it doesn't apply where the whole table is absent.
  template <class T>
  T get(int field, T fallback = {}) const {
    if (!present()) return {};
    if (const std::byte* address = scalar(field, sizeof(T))) std::memcpy(&fallback, address, sizeof(T));
    return fallback;
  }
  bool flag(int field, bool fallback = false) const { return get<uint8_t>(field, fallback) != 0; }

  template <class T>
  Array<T> array(int field) const {
    return Array<T>(charged(vector(field, sizeof(T))));
  }
  std::string_view text(int field) const;
  // A vector of bytes that the caller uses in place.
  Bytes bytes(int field) const { return vector(field, 1); }
  Table table(int field) const;
  size_t count(int field) const { return vector(field, sizeof(uint32_t)).size() / sizeof(uint32_t); }
  std::vector<Table> tables(int field) const;

 private:
  friend class FlatBuffer;
  // The table that the offset at `address` leads to.
  Table(FlatBuffer::Checker* checker, const std::byte* address);

  const std::byte* scalar(int field, size_t size) const;
  Bytes vector(int field, size_t element_size) const;
  Bytes charged(Bytes bytes) const;

  FlatBuffer::Checker* checker_ = nullptr;
  const std::byte* data_ = nullptr;
};

}  // namespace rp::tflite
