#include "import/tensorflow/node_reader.h"

#include "import/tensorflow/outputs.h"
#include "ops/identity.h"

namespace rp::tensorflow {

Status NodeReader::read() {
  const OperatorEntry* entry = find_operator(node.op);
  if (entry == nullptr || entry->read == nullptr) return report_missing();
  if (const int64_t count = output_count(*entry, node); count != std::ssize(outputs)) {
    return invalid_model("it has {} outputs, but needs {}; export the model again", outputs.size(), count);
  }
  RP_TRY(entry->read(*this));
  return std::move(status_);
}

Status NodeReader::finish_as(ValueId value, size_t index) {
  add_node(share(ops::Identity()), {value}, {outputs[index]});
  return {};
}

ValueId NodeReader::constant(DataType type, const Shape& shape, const void* data) {
  ValueId id = kNoValue;
  if (status_.ok()) status_ = add_constant(type, shape, data, id);
  return id;
}

Status NodeReader::report_missing(std::string detail) {
  return NodeWriter::report_missing({std::string(node.op), std::move(detail), MissingOperator::Origin::kTensorFlow});
}

}  // namespace rp::tensorflow
