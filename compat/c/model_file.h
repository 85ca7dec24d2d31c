// The facts of a .tflite file that only TensorFlow Lite's interfaces speak of: operator codes and versions, parameter
// structs, and the like. A GraphDef has none of them, and what lies outside the file reads as absent.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "redpoll/redpoll.h"

namespace compat {

// A FlatBuffers table.
class Table {
 public:
  Table() = default;
  Table(std::string_view file, uint64_t position) : file_(file), position_(position) {}

  template <class T>
  T get(int field, T fallback = {}) const {
    const uint64_t at = find(field);
    return at != 0 ? read<T>(at) : fallback;
  }
  Table table(int field) const { return {file_, follow(find(field))}; }
  std::string_view bytes(int field) const;
  // Of a list of tables.
  size_t count(int field) const;
  Table element(int field, size_t index) const;
  bool has_fields() const;

 private:
  template <class T>
  T read(uint64_t at) const {
    T value{};
    if (at <= file_.size() && sizeof value <= file_.size() - at) std::memcpy(&value, file_.data() + at, sizeof value);
    return value;
  }
  uint64_t vtable() const { return position_ - static_cast<uint64_t>(int64_t{read<int32_t>(position_)}); }
  // Both give 0 for what is absent.
  uint64_t find(int field) const;
  uint64_t follow(uint64_t at) const { return at != 0 ? at + read<uint32_t>(at) : 0; }

  std::string_view file_;
  uint64_t position_ = 0;
};

struct FileOperator {
  size_t graph;
  size_t index;
  const char* name;
  int code;
  int version;
  Table options;  // Of a builtin.
};

class ModelFile {
 public:
  explicit ModelFile(const redpoll_model* model);

  std::vector<FileOperator> operators() const;
  std::vector<int> inputs(size_t graph) const;
  std::vector<int> outputs(size_t graph) const;
  std::vector<int> variables(size_t graph) const;
  std::string_view graph_name(size_t graph) const;
  // With null data where there is no such entry.
  std::string_view metadata(std::string_view name) const;

 private:
  const redpoll_model* model_;
  Table root_;
};

}  // namespace compat
