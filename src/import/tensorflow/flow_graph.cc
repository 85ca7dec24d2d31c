#include "import/tensorflow/flow_graph.h"

#include <algorithm>
#include <charconv>

#include "base/elements.h"
#include "base/watch.h"
#include "import/tensorflow/outputs.h"
#include "import/tensorflow/post_order.h"

namespace rp::tensorflow {
namespace {

constexpr int64_t kMostSides = 1024;

bool is_alias(Role role) {
  return role == Role::kAlias || role == Role::kSwitch || role == Role::kEnter || role == Role::kNextIteration ||
         role == Role::kLoopCondition;
}

Status unstructured() {
  return unsupported("its control flow is not that of tf.cond or tf.while_loop; build the graph with those");
}

}  // namespace

bool FlowNode::computes() const { return !is_alias(role) && role != Role::kNothing && role != Role::kConstant; }

Status FlowGraph::add_node(std::string_view bytes) {
  RP_TRY(limits_.admit_nodes(nodes.size() + 1));
  FlowNode added{NodeDef(bytes)};
  if (!added.def.well_formed() || !names_.emplace(added.def.name, static_cast<int>(nodes.size())).second) {
    return invalid_model("node {} is damaged or has the name of another; export the model again",
                         Quoted{added.def.name});
  }
  added.entry = find_operator(added.def.op);
  if (added.entry != nullptr) added.role = added.entry->role;
  nodes.push_back(std::move(added));
  return {};
}

int FlowGraph::add_argument(std::string_view name, Endpoint replaces) {
  const auto index = static_cast<int>(nodes.size());
  nodes.push_back({.role = Role::kPlaceholder});
  nodes.back().def.name = name;
  if (replaces.node < 0) {
    names_[name] = index;
  } else {
    fed_[replaces] = fed_[{replaces.node, Endpoint::kControl}] = index;
  }
  return index;
}

Status FlowGraph::find(std::string_view name, Endpoint& found) const {
  const bool is_control = name.starts_with('^');
  const std::string_view path = name.substr(is_control ? 1 : 0);
  const size_t first_colon = std::min(path.find(':'), path.size());
  const size_t last_colon = path.rfind(':');
  const auto named = names_.find(path.substr(0, first_colon));
  int64_t port = is_control ? Endpoint::kControl : 0;
  bool valid = named != names_.end();
  if (valid && !is_control && first_colon < path.size()) {
    uint16_t index = 0;
    const auto [end, failure] = std::from_chars(path.data() + last_colon + 1, path.data() + path.size(), index);
    valid = failure == std::errc() && end == path.data() + path.size();
    const FlowNode& producer = node(named->second);
    if (is_function_ && producer.entry != nullptr) {
      port = output_position(*producer.entry, producer.def, path.substr(first_colon + 1, last_colon - first_colon - 1));
    }
    port = std::min<int64_t>(port, UINT16_MAX) + index;
  }
  if (!valid) return invalid_model("the graph has no tensor {}", Quoted{name});
  found = {named->second, static_cast<int>(port)};
  if (const auto fed = fed_.find(found); fed != fed_.end()) found = {fed->second, std::min(found.port, 0)};
  return {};
}

Status FlowGraph::within(int index, Status status) const {
  if (status.ok()) return {};
  return std::move(status).within(format("node {} ({})", Quoted{node(index).def.name}, node(index).def.op));
}

Status FlowGraph::connect(FlowNode& target) {
  RP_TRY(check_interrupt());
  for (const std::string_view name : target.def.inputs()) {
    Endpoint& input = target.inputs.emplace_back();
    if (const Status status = find(name, input); !status.ok()) {
      return invalid_model("{}; export the model again", status.message());
    }
    if (target.role == Role::kMerge && node(input.node).role == Role::kNextIteration) target.role = Role::kLoopVariable;
  }
  const auto is_data = [](Endpoint input) { return input.port != Endpoint::kControl; };
  if (!std::is_partitioned(target.inputs.begin(), target.inputs.end(), is_data)) {
    return invalid_model("its control inputs aren't last; export the model again");
  }
  const auto count = std::count_if(target.inputs.begin(), target.inputs.end(), is_data);
  const bool has_two = target.role == Role::kSwitch || target.role == Role::kLoopVariable;
  if (has_two ? count != 2 : count == 0 && (is_alias(target.role) || target.role >= Role::kSwitch)) {
    return invalid_model("it can't have {} inputs; export the model again", count);
  }
  if (target.role != Role::kLoopVariable) return {};
  if (node(target.inputs[0].node).role == Role::kNextIteration) std::swap(target.inputs[0], target.inputs[1]);
  return node(target.inputs[0].node).role == Role::kNextIteration ? unstructured() : Status();
}

Status FlowGraph::analyse(const std::vector<int>& roots) {
  regions.resize(1);
  loops_.clear();
  conditionals_.clear();
  std::vector<int> pending = roots;
  std::vector<int> order;
  Status status;
  const auto list = [&](int index, std::vector<int>& dependencies) {
    FlowNode& target = node(index);
    target = {target.def, target.entry, target.entry != nullptr ? target.entry->role : target.role};
    if (status.ok()) status = within(index, connect(target));
    // Control inputs come first, so that an assertion precedes the work that it guards.
    for (const bool controls : {true, false}) {
      for (size_t i = 0; i < target.inputs.size() && status.ok(); ++i) {
        if ((target.inputs[i].port == Endpoint::kControl) != controls) continue;
        (target.role == Role::kLoopVariable && i == 1 ? pending : dependencies).push_back(target.inputs[i].node);
      }
    }
  };
  const int cyclic = post_order(nodes.size(), pending, list, order);
  RP_TRY(std::move(status));
  if (cyclic >= 0) return within(cyclic, invalid_model("it depends on itself; export the model again"));
  ranks_.resize(nodes.size());
  seen_.resize(nodes.size());
  for (int rank = 0; const int index : order) {
    ranks_[static_cast<size_t>(index)] = rank++;
    RP_TRY(within(index, place(index)));
  }
  for (const int index : order) {
    FlowNode& variable = node(index);
    if (variable.role != Role::kLoopVariable || variable.dead) continue;
    const Region& loop = region(variable.home);
    if (loop.condition_node < 0 || is_dead(variable.inputs[1]) || region_of(variable.inputs[1]) != variable.home) {
      return within(index, unstructured());
    }
    variable.sources.push_back(source_of(variable.inputs[1]));
  }
  return {};
}

Endpoint FlowGraph::source_of(Endpoint tensor) const {
  const FlowNode& producer = node(tensor.node);
  const size_t input = producer.role == Role::kSwitch ? 0 : static_cast<size_t>(tensor.port);
  return is_alias(producer.role) && input < producer.sources.size() ? producer.sources[input] : tensor;
}

int FlowGraph::region_of(Endpoint tensor) const {
  const FlowNode& producer = node(tensor.node);
  const bool on_a_side = producer.role == Role::kSwitch && producer.home != producer.region && tensor.port >= 0;
  return on_a_side ? producer.home + std::min(tensor.port, region(producer.home).sides - 1) : producer.region;
}

bool FlowGraph::is_dead(Endpoint tensor) const {
  const FlowNode& producer = node(tensor.node);
  return producer.dead || (producer.only_port >= 0 && tensor.port >= 0 && tensor.port != producer.only_port);
}

bool FlowGraph::encloses(int outer, int inner) const {
  while (region(inner).depth > region(outer).depth) inner = region(inner).parent;
  return inner == outer;
}

// A node runs where all its inputs are there: in the deepest of their regions.
Status FlowGraph::place(int index) {
  FlowNode& target = node(index);
  if (target.role == Role::kMerge) return place_merge(target);
  const size_t count = target.role == Role::kLoopVariable ? 1 : target.inputs.size();
  const std::span<const Endpoint> inputs(target.inputs.data(), count);
  target.dead = std::ranges::any_of(inputs, [&](Endpoint input) { return is_dead(input); });
  if (target.dead) return {};
  for (const Endpoint input : inputs) {
    const int other = region_of(input);
    if (encloses(target.region, other)) target.region = other;
    if (!encloses(other, target.region)) return unstructured();
    if (input.port != Endpoint::kControl) target.sources.push_back(source_of(input));
  }
  target.home = target.region;
  if (target.role == Role::kSwitch) return place_switch(target);
  if (target.role == Role::kEnter) return enter(target);
  if (target.role < Role::kExit) return {};
  if (target.region == 0 || region(target.region).sides != 0) return unstructured();
  Region& loop = regions[static_cast<size_t>(target.region)];
  if (target.role == Role::kLoopCondition) {
    loop.selector = target.sources[0];
    loop.condition_node = index;
  } else if (target.role == Role::kExit) {
    target.region = loop.parent;
    const FlowNode& variable = node(target.sources[0].node);
    if (variable.role != Role::kLoopVariable || variable.home != target.home) return unstructured();
  }
  return {};
}

Status FlowGraph::add_regions(Region first, int& index) {
  first.depth = region(first.parent).depth + 1;
  if (first.depth > static_cast<int>(limits_.max_nesting)) return limits_.too_deep();
  first.construct = index = static_cast<int>(regions.size());
  regions.insert(regions.end(), static_cast<size_t>(std::max(first.sides, 1)), first);
  return {};
}

Status FlowGraph::enter(FlowNode& target) {
  int& loop = loops_[target.def.text("frame_name")];
  if (loop == 0) RP_TRY(add_regions({.parent = target.region}, loop));
  if (!encloses(target.region, region(loop).parent)) return unstructured();
  target.home = target.region = loop;
  return {};
}

Status FlowGraph::place_switch(FlowNode& target) {
  if (node(target.inputs[1].node).role == Role::kLoopCondition) return {};
  const Endpoint selector = target.sources[1];
  const bool by_index = target.def.has("num_outs");
  const int64_t sides = target.def.integer("num_outs", 2);
  if (sides < 1 || sides > kMostSides) return unsupported("it has {} branches; the limit is {}", sides, kMostSides);
  if (const FlowNode& chooser = node(selector.node); chooser.role == Role::kConstant) {
    Value value;
    RP_TRY(chooser.def.tensor("value", value));
    if (value.elements() != 1 || !is_real(value.type.data)) return unstructured();
    const auto choice = static_cast<uint64_t>(integer_at(value, 0));
    target.only_port = static_cast<int>(std::min(choice, static_cast<uint64_t>(sides - 1)));
    return {};
  }
  int& first = conditionals_[{target.region, selector}];
  if (first == 0) {
    const Region side{
        .parent = target.region, .sides = static_cast<int>(sides), .by_index = by_index, .selector = selector};
    RP_TRY(add_regions(side, first));
  }
  target.home = first;
  return region(first).sides == sides ? Status() : unstructured();
}

Status FlowGraph::place_merge(FlowNode& merge) {
  std::vector<Endpoint> live;
  for (const Endpoint input : merge.inputs) {
    if (input.port != Endpoint::kControl && !is_dead(input)) live.push_back(input);
  }
  merge.dead = live.empty();
  if (merge.dead) return {};
  merge.home = merge.region = region_of(live[0]);
  if (live.size() == 1) {
    merge.role = Role::kAlias;
    merge.sources = {source_of(live[0])};
    return {};
  }
  const Region side = region(merge.home);
  if (side.sides != std::ssize(live)) return unstructured();
  merge.home = side.construct;
  merge.region = side.parent;
  merge.sources.resize(live.size());
  for (const Endpoint input : live) {
    const auto place = static_cast<size_t>(region_of(input) - side.construct);
    if (place >= live.size() || merge.sources[place].node >= 0) return unstructured();
    merge.sources[place] = source_of(input);
  }
  return {};
}

std::vector<int> FlowGraph::needed_by(std::vector<int> roots, int loop) {
  std::vector<int> found;
  while (!roots.empty()) {
    const int index = roots.back();
    roots.pop_back();
    const FlowNode& target = node(index);
    const bool ends_iteration =
        loop != 0 && (!encloses(loop, target.region) ||
                      (target.home == loop && (target.role == Role::kLoopVariable || target.role == Role::kEnter)));
    if (target.dead || ends_iteration || seen_[static_cast<size_t>(index)]) continue;
    seen_[static_cast<size_t>(index)] = true;
    found.push_back(index);
    // The body doesn't need what only the loop's condition does.
    const bool passes_variable =
        loop != 0 && target.role == Role::kSwitch && target.inputs[1].node == region(loop).condition_node;
    for (const Endpoint input : std::span(target.inputs).first(passes_variable ? 1 : target.inputs.size())) {
      if (!is_dead(input)) roots.push_back(input.node);
    }
  }
  for (const int index : found) seen_[static_cast<size_t>(index)] = false;
  std::erase_if(found, [&](int index) { return !node(index).computes(); });
  std::sort(found.begin(), found.end(),
            [&](int a, int b) { return ranks_[static_cast<size_t>(a)] < ranks_[static_cast<size_t>(b)]; });
  return found;
}

}  // namespace rp::tensorflow
