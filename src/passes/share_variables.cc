#include <algorithm>
#include <map>

#include "ops/identity.h"
#include "ops/resource_variable.h"
#include "ops/slice.h"
#include "passes/graph_passes.h"
#include "passes/producers.h"

namespace rp {
namespace {

// What a node does to variables.
struct Access {
  enum Kind : uint8_t { kNone, kRead, kAssign, kAny } kind = kNone;
  std::string_view variable;

  Access(const Node& node, const Producers& producers) {
    const bool reads = node.op->as<ops::ReadResource>() != nullptr;
    if (!reads && node.op->as<ops::AssignResource>() == nullptr) {
      if (!callees_of(node).empty()) kind = kAny;
      return;
    }
    const Node* handle = producers.find<ops::ResourceHandle>(node.inputs[0]);
    kind = handle == nullptr ? kAny : reads ? kRead : kAssign;
    if (handle != nullptr) variable = handle->op->as<ops::ResourceHandle>()->name;
  }
};

constexpr size_t kNever = SIZE_MAX;

// By value, the position of the last node that reads it; past all nodes for an output.
std::vector<size_t> find_last_reads(const Graph& graph) {
  std::vector<size_t> last(graph.values.size());
  for (size_t position = 0; position < graph.nodes.size(); ++position) {
    for (const ValueId id : graph.nodes[position].inputs) {
      if (id != kNoValue) last[static_cast<size_t>(id)] = position;
    }
  }
  for (const ValueId id : graph.outputs) last[static_cast<size_t>(id)] = graph.nodes.size();
  return last;
}

}  // namespace

void forward_variables(Graph& graph) {
  const Producers producers(graph);
  std::map<std::string_view, ValueId> known;
  for (Node& node : graph.nodes) {
    const Access access(node, producers);
    if (access.kind == Access::kAny) known.clear();
    if (access.kind == Access::kAssign) known[access.variable] = node.inputs[1];
    if (access.kind != Access::kRead) continue;
    if (const auto [entry, is_first] = known.emplace(access.variable, node.outputs[0]); !is_first) {
      node.op = share(ops::Identity());
      node.inputs = {entry->second};
    }
  }
}

void share_variables(Graph& graph) {
  const Producers producers(graph);
  const std::vector<int> readers = count_readers(graph);
  const std::vector<size_t> last_reads = find_last_reads(graph);
  // The positions of the next two assignments, walking backwards.
  struct Assignments {
    size_t next = kNever;
    size_t after_next = kNever;
  };
  std::map<std::string_view, Assignments> ahead;
  size_t next_unknown = kNever;
  const auto ends_before = [&](ValueId id, size_t position) {
    return last_reads[static_cast<size_t>(id)] < std::min(position, next_unknown);
  };
  for (size_t position = graph.nodes.size(); position-- > 0;) {
    Node& node = graph.nodes[position];
    const Access access(node, producers);
    if (access.kind == Access::kAny) next_unknown = position;
    if (access.kind != Access::kRead && access.kind != Access::kAssign) continue;
    Assignments& assignments = ahead[access.variable];
    if (access.kind == Access::kAssign) assignments = {position, assignments.next};
    if (access.kind == Access::kAssign || !ends_before(node.outputs[0], assignments.next)) continue;
    const Node* update = assignments.next < next_unknown
                             ? producers.find<ops::UpdateSlice>(graph.nodes[assignments.next].inputs[1])
                             : nullptr;
    const bool in_place = update != nullptr && update->inputs[0] == node.outputs[0] &&
                          readers[static_cast<size_t>(node.outputs[0])] == 1 &&
                          ends_before(update->outputs[0], assignments.after_next);
    ops::ReadResource read;
    read.access = in_place ? ops::ReadResource::Access::kUpdate : ops::ReadResource::Access::kBorrow;
    node.op = share(read);
  }
}

}  // namespace rp
