#pragma once

#include <memory>
#include <vector>

#include "graph/graph.h"
#include "graph/op.h"
#include "import/tflite/model_file.h"
#include "import/tflite/schema.h"
#include "primitives/clamp.h"

namespace rp::tflite {

// What a reader function sees of one operator of the file, and how it adds that operator's nodes to the graph.
// Most are a few lines that fill in an Op and end with `return r.finish(op);`.
class OperatorReader {
 public:
  OperatorReader(const ModelFile& model_file, Module& whole, Graph& target, const Table& table,
                 const OperatorCode& operator_code)
      : file(model_file), module(whole), graph(target), code(operator_code), table_(table) {}

  const ModelFile& file;
  Module& module;  // Has a Graph for each subgraph of the file, by its index; later ones are still empty.
  Graph& graph;
  const OperatorCode& code;

  // Each exists in the graph, but an input may be kNoValue. Their numbers are checked only after import, against the
  // Op's traits. A reader may rearrange them before it calls finish().
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;

  // kNoValue where the input is omitted or the operator has fewer.
  ValueId in(size_t index) const { return index < inputs.size() ? inputs[index] : kNoValue; }
  // Null in the same cases. Valid until a value is added.
  const Value* input_value(size_t index) const { return in(index) != kNoValue ? &graph.value(in(index)) : nullptr; }

  // Old converters declared the int8 weights of an operator on floats as uint8. Mends that input, if it is such a one.
  void sign_hybrid_weights(size_t index);

  // Absent, so that all its fields read as zero, unless the operator has options of this type.
  Table options(OptionsType type) const;
  Status custom_options(Bytes& bytes) const;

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
  Status report_missing(std::string detail = {});
  Status report_missing(MissingOperator missing);

 private:
  // All operators share one kind of control block, which keeps the library small.
  template <class O>
  static std::shared_ptr<const Op> share(O op) {
    return std::shared_ptr<const Op>(static_cast<const Op*>(new O(std::move(op))));
  }

  Table table_;
};

// The range of a fused activation. As in TensorFlow Lite, those that are not ranges have no effect.
Clamp activation_range(int code);
inline Clamp read_activation(const Table& options, int field) { return activation_range(options.get<int8_t>(field)); }

// The reader of an operator that has no options.
template <class O>
Status read_as(OperatorReader& r) {
  return r.finish(O());
}

}  // namespace rp::tflite
