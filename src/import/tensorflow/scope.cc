#include "import/tensorflow/scope.h"

#include "ops/control_flow.h"

namespace rp::tensorflow {

Scope::Scope(std::deque<Graph>& graphs, std::string_view name, Scope* parent)
    : graph(graphs.emplace_back()), graphs_(graphs), index_(static_cast<int>(graphs.size()) - 1), parent_(parent) {
  graph.name = name;
}

Ref Scope::add_value(Value value) { return {index_, graph.add_value(std::move(value))}; }

Status Scope::use(Ref value, ValueId& id) {
  id = value.id;
  if (value.graph == index_) return {};
  if (parent_ == nullptr) {
    return unsupported("it reads a tensor from within a loop or a branch; pass that out as a result");
  }
  ValueId outer = kNoValue;
  RP_TRY(parent_->use(value, outer));
  const auto [local, is_new] = local_.emplace(outer, kNoValue);
  if (is_new) {
    local->second = graph.add_value(parent_->graph.value(outer));
    if (!graph.values.back().constant()) captured_.push_back(outer);
  }
  id = local->second;
  return {};
}

Status Scope::use(const std::vector<Ref>& values, std::vector<ValueId>& ids) {
  for (const Ref value : values) RP_TRY(use(value, ids.emplace_back()));
  return {};
}

void Scope::start_operator(std::string_view op, std::string_view name, std::vector<ValueId> inputs,
                           std::vector<ValueId> outputs) {
  graph.sources.push_back({std::string(op), std::move(inputs), std::move(outputs), std::string(name)});
}

std::vector<Ref> Scope::add_outputs(std::string_view name, size_t count) {
  std::vector<Ref> outputs;
  for (size_t port = 0; port < count; ++port) {
    outputs.push_back(add_value({.name = port == 0 ? std::string(name) : format("{}:{}", name, port)}));
  }
  return outputs;
}

// Every graph takes `arguments` inputs of its own, and then what any of them captured, which is appended to `inputs`.
Status Scope::build_callees(std::string_view name, size_t count, size_t arguments, Build build,
                            std::vector<int>& callees, std::vector<ValueId>& inputs) {
  std::deque<Scope> scopes;
  std::unordered_map<ValueId, ValueId> listed;
  const size_t first_captured = inputs.size();
  for (size_t which = 0; which < count; ++which) {
    Scope& scope = scopes.emplace_back(graphs_, format("{}/{}", name, which), this);
    const std::vector<Ref> parameters = scope.add_outputs(name, arguments);
    std::vector<Ref> results;
    RP_TRY(scope.use(parameters, scope.graph.inputs));
    RP_TRY(build(which, scope, parameters, results));
    RP_TRY(scope.use(results, scope.graph.outputs));
    for (const ValueId outer : scope.captured_) {
      if (listed.emplace(outer, outer).second) inputs.push_back(outer);
    }
    callees.push_back(scope.index_);
  }
  for (Scope& scope : scopes) {
    for (const ValueId outer : std::span(inputs).subspan(first_captured)) {
      RP_TRY(scope.use({index_, outer}, scope.graph.inputs.emplace_back()));
    }
  }
  return {};
}

void Scope::add_call(std::string_view op_name, std::string_view name, std::shared_ptr<const Op> op,
                     std::vector<ValueId> inputs, const std::vector<Ref>& results) {
  std::vector<ValueId> outputs;
  for (const Ref result : results) outputs.push_back(result.id);
  start_operator(op_name, name, inputs, outputs);
  graph.nodes.push_back(
      {std::move(op), std::move(inputs), std::move(outputs), static_cast<int>(graph.sources.size()) - 1});
}

Status Scope::add_loop(std::string_view name, const std::vector<Ref>& variables, Build build,
                       std::vector<Ref>& results) {
  std::vector<ValueId> inputs;
  std::vector<int> callees;
  RP_TRY(use(variables, inputs));
  RP_TRY(build_callees(name, 2, variables.size(), build, callees, inputs));
  Graph& body = graphs_[static_cast<size_t>(callees[1])];
  body.outputs.insert(body.outputs.end(), body.inputs.begin() + std::ssize(variables), body.inputs.end());
  results = add_outputs(name, variables.size());
  add_call("While", name, share(ops::While(callees[0], callees[1])), std::move(inputs), results);
  return {};
}

Status Scope::add_branch(std::string_view name, Ref selector, bool by_index, size_t sides, Build build,
                         std::vector<Ref>& results) {
  using Selector = ops::Branch::Selector;
  std::vector<ValueId> inputs;
  std::vector<int> callees;
  RP_TRY(use(selector, inputs.emplace_back()));
  RP_TRY(build_callees(name, sides, 0, build, callees, inputs));
  results = add_outputs(name, graphs_[static_cast<size_t>(callees[0])].outputs.size());
  add_call(by_index ? "Case" : "If", name,
           share(ops::Branch(by_index ? Selector::kIndex : Selector::kTruth, std::move(callees))), std::move(inputs),
           results);
  return {};
}

}  // namespace rp::tensorflow
