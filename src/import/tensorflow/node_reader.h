#pragma once

#include <initializer_list>

#include "import/node_writer.h"
#include "import/tensorflow/node_def.h"

namespace rp::tensorflow {

// What a reader function sees of one TensorFlow node, whether that is in a GraphDef or in a .tflite file.
// There are as many outputs as the operator's entry says.
class NodeReader : public NodeWriter {
 public:
  NodeReader(const NodeWriter& writer, const NodeDef& definition) : NodeWriter(writer), node(definition) {}

  const NodeDef& node;

  // Adds the operator's nodes, or lists it as missing.
  Status read();

  using NodeWriter::finish;
  // As finish(), with other inputs.
  template <class O>
  Status finish(O op, std::vector<ValueId> operands) {
    inputs = std::move(operands);
    return finish(std::move(op));
  }
  // Makes output `index` another name for `value`.
  Status finish_as(ValueId value, size_t index = 0);

  // Small constants. If memory runs out they are kNoValue, and read() fails.
  ValueId constant(DataType type, const Shape& shape, const void* data);
  ValueId integers(const Shape& values) { return constant(DataType::kInt64, {values.rank()}, values.begin()); }
  ValueId integer(int64_t value) { return constant(DataType::kInt64, {}, &value); }
  ValueId real(float value) { return constant(DataType::kFloat32, {}, &value); }

  // In place of finish(), for a form of the operator that this library lacks.
  Status report_missing(std::string detail = {});

 private:
  Status status_;
};

// The reader of an operator that has no attributes.
template <class O>
Status read_as(NodeReader& r) {
  return r.finish(O());
}

}  // namespace rp::tensorflow
