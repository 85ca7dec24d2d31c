#include "graph/operator_set.h"

#include <algorithm>
#include <charconv>

#include "graph/op.h"

namespace rp {
namespace {

struct Indices {
  size_t graph = 0;
  size_t first = 1;  // None.
  size_t last = 0;
};

Indices parse_indices(std::string_view text) {
  const char* at = text.data();
  const char* const end = at + text.size();
  const auto number = [&](size_t& value) {
    const auto [next, failure] = std::from_chars(at, end, value);
    at = next;
    return failure == std::errc();
  };
  const auto skip = [&](char mark) { return at != end && *at == mark && ++at != nullptr; };
  Indices indices;
  bool valid = number(indices.first);
  if (valid && skip(':')) {
    indices.graph = indices.first;
    valid = number(indices.first);
  }
  indices.last = indices.first;
  if (valid && skip('-')) valid = number(indices.last);
  return valid && at == end ? indices : Indices();
}

bool has_name(const Graph& graph, const SourceOperator& op, const std::string& name) {
  return op.name == name || op.label == name ||
         std::ranges::any_of(op.outputs, [&](int32_t id) { return id >= 0 && graph.value(id).name == name; });
}

}  // namespace

Status OperatorSet::select(const Module& module, std::span<const std::string> names) {
  for (const std::string& name : names) {
    const auto [wanted_graph, first, last] = parse_indices(name);
    bool found = false;
    for (size_t g = 0; g < module.graphs.size(); ++g) {
      const Graph& graph = module.graphs[g];
      std::vector<bool>& members = members_[&graph];
      members.resize(graph.sources.size());
      for (size_t i = 0; i < members.size(); ++i) {
        if (first <= last ? g == wanted_graph && i >= first && i <= last : has_name(graph, graph.sources[i], name))
          found = members[i] = true;
      }
    }
    if (!found)
      return invalid_argument("the model has no operator {}; `redpoll inspect --operators` lists them", Quoted{name});
  }
  for (const Graph& graph : module.graphs) add_callees(module, graph);
  return {};
}

void OperatorSet::add_graph(const Module& module, const Graph& graph) {
  std::vector<bool>& members = members_[&graph];
  if (std::ranges::count(members, false) == 0) return;
  members.assign(members.size(), true);
  add_callees(module, graph);
}

void OperatorSet::add_callees(const Module& module, const Graph& graph) {
  for (const Node& node : graph.nodes) {
    if (!node.op->is_host() || !contains(graph, node.source)) continue;
    for (const int callee : static_cast<const HostOp&>(*node.op).callees())
      add_graph(module, module.graphs[static_cast<size_t>(callee)]);
  }
}

bool OperatorSet::contains(const Graph& graph, int source) const {
  const auto found = members_.find(&graph);
  return found != members_.end() && source >= 0 && found->second[static_cast<size_t>(source)];
}

}  // namespace rp
