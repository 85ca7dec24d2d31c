#include "graph/validate.h"

#include <algorithm>

#include "graph/op.h"

namespace rp {
namespace {

constexpr int kMaxNesting = 32;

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

// `heights` holds, for each graph already seen, the depth of the calls below it plus one.
Status check_calls(const Module& module, size_t graph, int depth, std::vector<int>& heights) {
  if (depth + heights[graph] > kMaxNesting) {
    return invalid_model("graphs call each other recursively, or more than {} deep; export the model again",
                         kMaxNesting);
  }
  if (heights[graph] != 0) return {};
  int height = 1;
  for (const Node& node : module.graphs[graph].nodes) {
    if (!node.op->is_host()) continue;
    for (const int index : static_cast<const HostOp&>(*node.op).callees()) {
      const auto callee = static_cast<size_t>(index);
      if (callee >= heights.size()) {
        return invalid_model("{}: it calls graph {}, which does not exist; export the model again",
                             module.graphs[graph].describe_source(node.source), index);
      }
      RP_TRY(check_calls(module, callee, depth + 1, heights));
      height = std::max(height, heights[callee] + 1);
    }
  }
  heights[graph] = height;
  return {};
}

}  // namespace

Status validate(const Module& module) {
  std::vector<int> heights(module.graphs.size());
  for (size_t graph = 0; graph < module.graphs.size(); ++graph) {
    if (module.graphs[graph].incomplete) continue;
    RP_TRY(GraphChecker(module.graphs[graph]).check());
    RP_TRY(check_calls(module, graph, 0, heights));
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
