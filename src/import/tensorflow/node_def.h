#pragma once

#include <string_view>
#include <vector>

#include "graph/graph.h"
#include "import/tensorflow/protobuf.h"

namespace rp::tensorflow {

// One TensorFlow node, as a view of its bytes. An attribute that is absent gives the fallback, or is empty.
class NodeDef {
 public:
  NodeDef() = default;
  explicit NodeDef(std::string_view bytes);

  bool well_formed() const { return message_.well_formed() && !op.empty(); }
  std::vector<std::string_view> inputs() const;

  bool has(std::string_view attribute) const { return value_of(attribute).begin() != nullptr; }
  // Cut off far beyond any size, like integers(), so that adding a few can't overflow.
  int64_t integer(std::string_view attribute, int64_t fallback = 0) const;
  int64_t exact_integer(std::string_view attribute) const;
  float real(std::string_view attribute, float fallback = 0) const;
  bool flag(std::string_view attribute, bool fallback = false) const;
  std::string_view text(std::string_view attribute, std::string_view fallback = {}) const;
  // Of a list of types, the one at `index`.
  DataType type(std::string_view attribute, DataType fallback = DataType::kUnknown, size_t index = 0) const;
  // With -1 for unknown sizes; of a list of shapes, the one at `index`. False if the rank is unknown.
  bool shape(std::string_view attribute, Shape& dims, size_t index = 0) const;
  Status tensor(std::string_view attribute, Value& value) const;

  std::vector<int64_t> integers(std::string_view attribute) const;
  std::vector<float> reals(std::string_view attribute) const;
  std::vector<std::string_view> texts(std::string_view attribute) const;
  // The names of one function, or of a list of them.
  std::vector<std::string_view> functions(std::string_view attribute) const;
  // An integer, or the length of a list of types.
  int64_t count(std::string_view attribute) const;

  std::string_view name;
  std::string_view op;

 private:
  Message value_of(std::string_view attribute) const;

  Message message_;
};

}  // namespace rp::tensorflow
