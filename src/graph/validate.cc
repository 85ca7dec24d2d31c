#include "graph/validate.h"

#include <algorithm>

#include "graph/op.h"

namespace rp {
namespace {

bool within(size_t count, uint8_t least, uint8_t most) {
  return count >= least && (most == OpTraits::kMany || count <= most);
}

class GraphChecker {
 public:
  explicit GraphChecker(const Graph& graph) : graph_(graph), written_(graph.values.size()) {}

  Status check() {
    for (const ValueId input : graph_.inputs) RP_TRY(write(input));
    for (const Node& node : graph_.nodes) {
      if (Status status = check_node(node); !status.ok()) {
        return std::move(status).within(graph_.describe_source(node.source));
      }
    }
    for (const ValueId output : graph_.outputs) RP_TRY(read(output));
    return {};
  }

 private:
  Status check_node(const Node& node) {
    const OpTraits& traits = node.op->traits();
    if (!within(node.inputs.size(), traits.min_inputs, traits.max_inputs) ||
        !within(node.outputs.size(), traits.min_outputs, traits.max_outputs)) {
      return invalid_model("it can't have {} inputs and {} outputs; export the model again", node.inputs.size(),
                           node.outputs.size());
    }
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const bool optional = i >= traits.min_inputs && traits.max_inputs != OpTraits::kMany;
      if (node.inputs[i] != kNoValue || !optional) RP_TRY(read(node.inputs[i]));
    }
    for (const ValueId output : node.outputs) RP_TRY(write(output));
    return {};
  }

  Status check_index(ValueId id) const {
    if (id >= 0 && static_cast<size_t>(id) < written_.size()) return {};
    return invalid_model("tensor {} is needed but does not exist; export the model again", id);
  }

  Status read(ValueId id) const {
    RP_TRY(check_index(id));
    if (written_[static_cast<size_t>(id)] || graph_.value(id).constant()) return {};
    return invalid_model("tensor {} ({}) is read before anything writes it; export the model again", id,
                         Quoted{graph_.value(id).name});
  }

  Status write(ValueId id) {
    RP_TRY(check_index(id));
    if (written_[static_cast<size_t>(id)] || graph_.value(id).constant()) {
      return invalid_model("tensor {} ({}) has two sources; export the model again", id, Quoted{graph_.value(id).name});
    }
    written_[static_cast<size_t>(id)] = true;
    return {};
  }

  const Graph& graph_;
  std::vector<bool> written_;
};

// A graph with all that it calls. Each call site gets its own instance of the callee, so each counts.
struct CallTree {
  uint32_t height = 0;  // 0 until it is known.
  uint64_t nodes = 0;
};

Status check_calls(const Module& module, const GraphLimits& limits, size_t graph, uint32_t depth,
                   std::vector<CallTree>& trees) {
  if (depth + std::max(trees[graph].height, 1U) > limits.max_nesting + 1) return limits.too_deep();
  if (trees[graph].height != 0) return {};
  CallTree tree{1, module.graphs[graph].nodes.size() + module.graphs[graph].values.size()};
  for (const Node& node : module.graphs[graph].nodes) {
    if (!node.op->is_host()) continue;
    for (const int index : static_cast<const HostOp&>(*node.op).callees()) {
      const auto callee = static_cast<size_t>(index);
      if (callee >= trees.size()) {
        return invalid_model("{}: it calls graph {}, which does not exist; export the model again",
                             module.graphs[graph].describe_source(node.source), index);
      }
      RP_TRY(check_calls(module, limits, callee, depth + 1, trees));
      tree = {std::max(tree.height, trees[callee].height + 1), tree.nodes + trees[callee].nodes + 1};
    }
  }
  trees[graph] = tree;
  return limits.admit_nodes(tree.nodes);
}

}  // namespace

Status validate(const Module& module, const GraphLimits& limits) {
  std::vector<CallTree> trees(module.graphs.size());
  for (size_t graph = 0; graph < module.graphs.size(); ++graph) {
    if (module.graphs[graph].incomplete) continue;
    RP_TRY(GraphChecker(module.graphs[graph]).check());
    RP_TRY(check_calls(module, limits, graph, 0, trees));
  }
  return {};
}

Status check_operators(const Module& module) {
  using Origin = MissingOperator::Origin;
  if (module.missing.empty()) return {};
  std::string list;
  bool builtin = false;
  bool custom = false;
  for (const MissingOperator& op : module.missing) {
    builtin |= op.origin == Origin::kBuiltin;
    custom |= op.origin == Origin::kCustom;
    const char* origin = op.origin == Origin::kCustom       ? "custom "
                         : op.origin == Origin::kTensorFlow ? "TensorFlow "
                                                            : "";
    list += format("{}{}{}", list.empty() ? "" : ", ", origin, Quoted{op.name});
    if (!op.detail.empty()) list += format(" ({})", op.detail);
  }
  return error(
      builtin ? Code::kUnsupported : Code::kUnresolvedOps,
      "the model needs operators that this library can't run: {}; {}{}", list, module.first_remedy,
      custom ? "register each custom operator with redpoll_options_add_operator(), or export the model without them"
             : "export the model without them, or use a newer Redpoll");
}

}  // namespace rp
