#pragma once

#include <memory>
#include <vector>

#include "graph/graph.h"
#include "graph/op.h"

namespace rp {

// Adds the nodes of one operator of a file, which is the last of the graph's sources. Most readers are a few lines that
// fill in an Op and end with `return r.finish(op);`.
class NodeWriter {
 public:
  NodeWriter(Module& whole, Graph& target) : module(whole), graph(target) {}

  Module& module;
  Graph& graph;

  // Each exists in the graph, but an input may be kNoValue. Their numbers are checked only after import, against the
  // Op's traits. A reader may rearrange them before it calls finish().
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;

  // kNoValue where the input is omitted or the operator has fewer.
  ValueId in(size_t index) const { return index < inputs.size() ? inputs[index] : kNoValue; }
  // Null in the same cases. Valid until a value is added.
  const Value* input_value(size_t index) const { return in(index) != kNoValue ? &graph.value(in(index)) : nullptr; }

  // Gives an output this type, whatever the file says.
  void declare_output(size_t index, DataType type);

  // Adds the node that takes `inputs` to `outputs`.
  template <class O>
  Status finish(O op) {
    add_node(share(std::move(op)), inputs, outputs);
    return {};
  }
  // Adds a node with one new output, of whatever type it turns out to have.
  template <class O>
  ValueId apply(O op, std::vector<ValueId> operands) {
    const ValueId result = graph.add_value({});
    add_node(share(std::move(op)), std::move(operands), {result});
    return result;
  }
  void add_node(std::shared_ptr<const Op> op, std::vector<ValueId> operands, std::vector<ValueId> results);
  // A copy of `data`, or zeros if it is null.
  Status add_constant(const TensorType& type, const Shape& shape, const void* data, ValueId& id);
  // A constant vector, such as the order of a transpose.
  Status add_integers(const Shape& values, ValueId& id) {
    return add_constant(DataType::kInt64, {values.rank()}, values.begin(), id);
  }

  // In place of finish(): lists the operator, once, among those that this library can't run.
  Status report_missing(MissingOperator missing);
};

}  // namespace rp
