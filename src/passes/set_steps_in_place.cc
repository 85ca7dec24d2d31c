#include "base/elements.h"
#include "ops/join.h"
#include "ops/loop_rows.h"
#include "ops/shape.h"
#include "ops/slice.h"
#include "passes/graph_passes.h"
#include "passes/producers.h"

namespace rp {
namespace {

class Matcher {
 public:
  explicit Matcher(const Graph& graph) : graph_(graph), producers_(graph) {}

  // The inputs of a SetStep that does the same as this node; empty if there is none.
  std::vector<ValueId> match(const Node& node) const {
    if (!joins_rows(&node, 3)) return {};
    const Node* before = producers_.find<ops::Slice>(node.inputs[0]);
    const Node* after = producers_.find<ops::Slice>(node.inputs[2]);
    if (before == nullptr || after == nullptr || before->inputs[0] != after->inputs[0] ||
        !producers_.is_all(before->inputs[1], 0) || !producers_.is_all(after->inputs[2], -1)) {
      return {};
    }
    const ValueId list = before->inputs[0];
    const ValueId step = node.inputs[1];
    const ValueId index = first_entry(before->inputs[2], -1);
    const ValueId next = first_entry(after->inputs[1], 0);
    const TensorType& type = graph_.value(node.outputs[0]).type;
    if (index == kNoValue || !producers_.is_successor(next, index) || !has_one_row(step) ||
        graph_.value(list).type != type || graph_.value(step).type != type) {
      return {};
    }
    return {list, step, index};
  }

 private:
  static bool joins_rows(const Node* node, size_t parts) {
    const auto* op = node != nullptr ? node->op->as<ops::Concatenate>() : nullptr;
    return op != nullptr && op->axis == 0 && node->inputs.size() == parts;
  }

  bool has_one_row(ValueId id) const {
    if (const Node* node = producers_.find<ops::ExpandDims>(id)) return producers_.is_all(node->inputs[1], 0);
    const Node* node = producers_.find<ops::Reshape>(id);
    if (node == nullptr) return false;
    const Value& shape = graph_.value(node->inputs[1]);
    return shape.constant() && is_integer(shape.type.data) && shape.elements() > 0 && integer_at(shape, 0) == 1;
  }

  // The scalar that a vector starts with, if its other entries are all `rest`.
  ValueId first_entry(ValueId vector, int64_t rest) const {
    if (const Node* node = producers_.find(vector); joins_rows(node, 2) && producers_.is_all(node->inputs[1], rest)) {
      vector = node->inputs[0];
    }
    return has_one_row(vector) ? producers_.find(vector)->inputs[0] : kNoValue;
  }

  const Graph& graph_;
  Producers producers_;
};

}  // namespace

void set_steps_in_place(Graph& graph) {
  const Matcher matcher(graph);
  for (Node& node : graph.nodes) {
    std::vector<ValueId> inputs = matcher.match(node);
    if (inputs.empty()) continue;
    node.op = share(ops::SetStep());
    node.inputs = std::move(inputs);
  }
}

}  // namespace rp
