#include <algorithm>
#include <numeric>

#include "ops/control_flow.h"
#include "ops/gather.h"
#include "ops/loop_rows.h"
#include "passes/call_graph.h"
#include "passes/graph_passes.h"
#include "passes/producers.h"

namespace rp {
namespace {

// A While node whose body is its own.
class Loop {
 public:
  Loop(Module& module, Graph& graph, Node& node)
      : graph_(graph),
        node_(node),
        op_(*node.op->as<ops::While>()),
        condition_(module.graphs[op_.condition()]),
        body_(module.graphs[op_.body()]),
        in_body_(body_) {}

  // One that isn't fails when it runs.
  bool well_formed() const {
    const size_t count = node_.inputs.size();
    return body_.inputs.size() == count && body_.outputs.size() == count && node_.outputs.size() <= count &&
           condition_.inputs.size() <= count && condition_.outputs.size() == 1;
  }

  bool is_invariant(size_t variable) const { return body_.inputs[variable] == body_.outputs[variable]; }

  // Recognises a condition such as `i < n and j < 100`, where the body adds 1 to i and j.
  void count_iterations() {
    constexpr size_t kMostNodes = 16;
    const auto is_host = [](const Node& node) { return node.op->is_host(); };
    if (condition_.nodes.size() > kMostNodes || std::ranges::any_of(condition_.nodes, is_host)) {
      return;
    }
    const Producers in_condition(condition_);
    std::vector<std::pair<size_t, ValueId>> tests;  // Each counter, and its limit.
    for (std::vector<ValueId> terms = condition_.outputs; !terms.empty();) {
      ValueId left = kNoValue;
      ValueId right = kNoValue;
      const ValueId term = terms.back();
      terms.pop_back();
      if (in_condition.is_binary(term, Opcode::kAnd, left, right)) {
        terms.insert(terms.end(), {left, right});
        continue;
      }
      if (!in_condition.is_binary(term, Opcode::kLess, left, right)) return;
      const std::optional<size_t> counter = in_condition.input_position(left);
      const std::optional<size_t> limit = in_condition.input_position(right);
      const auto same = [&](const auto& test) { return test.first == counter; };
      if (!counter || !in_body_.is_successor(body_.outputs[*counter], body_.inputs[*counter]) ||
          !(limit ? is_invariant(*limit) : condition_.value(right).constant()) || std::ranges::any_of(tests, same)) {
        return;
      }
      tests.emplace_back(*counter, right);
    }
    for (const auto& [counter, limit] : tests) {
      const std::optional<size_t> position = in_condition.input_position(limit);
      op_.bounds.push_back({counter, position ? *position : add_invariant(add_copy(graph_, condition_.value(limit)))});
      body_.outputs[counter] = body_.inputs[counter];
    }
    node_.op = share(op_);
  }

  // Passes through, and so stops computing, each variable that no result depends on.
  void drop_dead_variables(const std::vector<int>& readers) {
    std::vector<ValueId> pending;
    const std::vector<int> tested = op_.bounds.empty() ? count_readers(condition_) : std::vector<int>();
    for (size_t i = 0; i < node_.inputs.size(); ++i) {
      const bool is_read = i < node_.outputs.size() && readers[static_cast<size_t>(node_.outputs[i])] != 0;
      const bool is_tested =
          !tested.empty() && i < condition_.inputs.size() && tested[static_cast<size_t>(condition_.inputs[i])] != 0;
      if (is_read || is_tested) pending.push_back(body_.inputs[i]);
    }
    std::vector<bool> live(body_.values.size());
    std::vector<bool> runs(body_.nodes.size());
    const auto run = [&](const Node& node) {
      if (runs[static_cast<size_t>(&node - body_.nodes.data())]) return;
      runs[static_cast<size_t>(&node - body_.nodes.data())] = true;
      pending.insert(pending.end(), node.inputs.begin(), node.inputs.end());
    };
    for (const Node& node : body_.nodes) {
      if (node.op->traits().has_effects) run(node);
    }
    while (!pending.empty()) {
      const ValueId id = pending.back();
      pending.pop_back();
      if (id == kNoValue || live[static_cast<size_t>(id)]) continue;
      live[static_cast<size_t>(id)] = true;
      if (const Node* node = in_body_.find(id)) run(*node);
      if (const auto variable = in_body_.input_position(id)) pending.push_back(body_.outputs[*variable]);
    }
    for (size_t i = 0; i < node_.outputs.size(); ++i) {
      if (live[static_cast<size_t>(body_.inputs[i])] || is_invariant(i)) continue;
      body_.outputs[i] = body_.inputs[i];
      node_.outputs[i] = graph_.add_value({});  // The file's tensor must not show a wrong value.
    }
  }

  // Turns `layer(sequence[counter])` into `layer(sequence)[counter]`: one large matmul reads the weights once.
  void hoist_projections(std::vector<Node>& before_loop) {
    for (Node& node : body_.nodes) {
      const auto* layer = node.op->as<ops::FullyConnected>();
      const Node* pick = layer != nullptr ? in_body_.find<ops::Gather>(node.inputs[0]) : nullptr;
      const auto is_fixed = [&](ValueId id) { return id == kNoValue || body_.value(id).constant(); };
      if (pick == nullptr || !picks_step(*pick) || !std::all_of(node.inputs.begin() + 1, node.inputs.end(), is_fixed)) {
        continue;
      }
      ops::ProjectSteps projection;
      projection.layer = *layer;
      Node hoisted{share(projection), {node_.inputs[*in_body_.input_position(pick->inputs[0])]}, {}, node_.source};
      for (const ValueId id : std::span(node.inputs).subspan(1)) {
        hoisted.inputs.push_back(id == kNoValue ? id : add_copy(graph_, body_.value(id)));
      }
      hoisted.outputs = {graph_.add_value({{body_.value(node.outputs[0]).type}})};
      const size_t projected = add_invariant(hoisted.outputs[0]);
      before_loop.push_back(std::move(hoisted));
      node.op = share(ops::Gather());
      node.inputs = {body_.inputs[projected], pick->inputs[1]};
    }
  }

 private:
  static ValueId add_copy(Graph& graph, Value value) {
    value.file_index = -1;
    return graph.add_value(std::move(value));
  }

  size_t add_invariant(ValueId argument) {
    node_.inputs.push_back(argument);
    body_.outputs.push_back(body_.inputs.emplace_back(body_.add_value({})));
    return node_.inputs.size() - 1;
  }

  bool picks_step(const Node& pick) const {
    const ops::Gather& gather = *pick.op->as<ops::Gather>();
    const bool has_axis_input = pick.inputs.size() > 2 && pick.inputs[2] != kNoValue;
    const std::optional<size_t> sequence = in_body_.input_position(pick.inputs[0]);
    const std::optional<size_t> index = in_body_.input_position(pick.inputs[1]);
    const auto is_counter = [&](std::optional<size_t> variable) {
      return std::ranges::any_of(op_.bounds, [&](auto bound) { return bound.counter == variable; });
    };
    if (!sequence || !is_invariant(*sequence) || is_counter(sequence) || !is_counter(index)) return false;
    const Value& start = graph_.value(node_.inputs[*index]);
    return gather.batch_dims == 0 && (has_axis_input ? in_body_.is_all(pick.inputs[2], 0) : gather.axis == 0) &&
           start.constant() && start.rank() == 0;
  }

  Graph& graph_;
  Node& node_;
  ops::While op_;
  const Graph& condition_;
  Graph& body_;
  Producers in_body_;
};

}  // namespace

void simplify_loops(Module& module, size_t caller, const CallGraph& calls) {
  Graph& graph = module.graphs[caller];
  const std::vector<int> readers = count_readers(graph);
  // What follows a loop reads an invariant from where the loop got it.
  std::vector<ValueId> same(graph.values.size());
  std::iota(same.begin(), same.end(), 0);
  std::vector<Node> nodes;
  for (Node& node : graph.nodes) {
    for (ValueId& id : node.inputs) {
      if (id != kNoValue) id = same[static_cast<size_t>(id)];
    }
    if (const auto* op = node.op->as<ops::While>(); op != nullptr && calls.is_private(op->body())) {
      if (Loop loop(module, graph, node); loop.well_formed()) {
        for (size_t i = 0; i < node.outputs.size(); ++i) {
          if (loop.is_invariant(i)) same[static_cast<size_t>(node.outputs[i])] = node.inputs[i];
        }
        loop.count_iterations();
        loop.drop_dead_variables(readers);
        loop.hoist_projections(nodes);
      }
    }
    nodes.push_back(std::move(node));
  }
  graph.nodes = std::move(nodes);
}

}  // namespace rp
