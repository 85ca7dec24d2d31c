#include "import/node_writer.h"

#include <algorithm>
#include <cstring>

namespace rp {

void NodeWriter::declare_output(size_t index, DataType type) {
  if (index < outputs.size() && !graph.value(outputs[index]).constant()) graph.value(outputs[index]).type = type;
}

void NodeWriter::add_node(std::shared_ptr<const Op> op, std::vector<ValueId> operands, std::vector<ValueId> results) {
  const int source = static_cast<int>(graph.sources.size()) - 1;
  graph.nodes.push_back({std::move(op), std::move(operands), std::move(results), source});
}

Status NodeWriter::add_constant(const TensorType& type, const Shape& shape, const void* data, ValueId& id) {
  RP_TRY(shape.validate());
  Value value{{type, shape}};
  RP_TRY(allocate_storage(value));
  if (data != nullptr) std::memcpy(value.data, data, value.bytes());
  id = graph.add_value(std::move(value));
  return {};
}

Status NodeWriter::report_missing(MissingOperator missing) {
  // Far more than a real model has, and few enough to search and to print.
  constexpr size_t kMostListed = 256;
  graph.incomplete = true;
  const auto same = [&](const MissingOperator& listed) {
    return listed.name == missing.name && listed.origin == missing.origin;
  };
  if (module.missing.size() < kMostListed && std::ranges::none_of(module.missing, same)) {
    module.missing.push_back(std::move(missing));
  }
  return {};
}

}  // namespace rp
