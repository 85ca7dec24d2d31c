#include "import/tensorflow/translator.h"

#include <algorithm>

#include "base/watch.h"
#include "import/tensorflow/node_reader.h"
#include "import/tensorflow/outputs.h"

namespace rp::tensorflow {
namespace {

struct FunctionField {
  enum { kSignature = 1, kNode = 3, kResult, kControlResult = 6 };
};
struct SignatureField {
  enum { kName = 1, kArgument, kResult };
};

// A function's nodes, and what its results and effects are.
struct FunctionBody {
  FlowGraph flow;
  std::vector<int> arguments;
  std::vector<Endpoint> results;
  std::vector<int> roots;

  Status read(Message function) {
    std::map<std::string_view, std::string_view> returned;
    for (const Field& field : function) {
      if (field.number == FunctionField::kNode) RP_TRY(flow.add_node(field.bytes));
      const Message entry(field.bytes);
      if (field.number == FunctionField::kResult) returned[entry.text(kMapKey)] = entry.text(kMapValue);
    }
    const Message signature = function.child(FunctionField::kSignature);
    const auto name_of = [](const Field& port) { return Message(port.bytes).text(SignatureField::kName); };
    for (const Field& field : signature) {
      if (field.number == SignatureField::kArgument) arguments.push_back(flow.add_argument(name_of(field)));
    }
    for (const Field& field : function) {
      if (field.number != FunctionField::kControlResult) continue;
      Endpoint effect;
      RP_TRY(flow.find(Message(field.bytes).text(kMapValue), effect));
      roots.push_back(effect.node);
    }
    for (const Field& field : signature) {
      if (field.number != SignatureField::kResult) continue;
      RP_TRY(flow.find(returned[name_of(field)], results.emplace_back()));
      roots.push_back(results.back().node);
    }
    return flow.analyse(roots);
  }
};

// Names a loop or a conditional by the scope of one of its nodes.
std::string_view scope_name(const FlowNode& member) { return member.def.name.substr(0, member.def.name.rfind('/')); }

}  // namespace

Status Translator::spend(int64_t work) {
  if (work <= translation_.work_left) {
    translation_.work_left -= work;
    return check_interrupt();
  }
  return unsupported("the graph is too large once its functions are expanded; export a smaller one");
}

Status Translator::find(Endpoint tensor, Ref& value) {
  const Endpoint source = flow_.source_of(tensor);
  const FlowNode& producer = flow_.node(source.node);
  std::vector<Ref>& outputs = values_[static_cast<size_t>(source.node)];
  if (producer.role == Role::kConstant && outputs.empty()) {
    Value constant{.name = std::string(producer.def.name)};
    RP_TRY(flow_.within(source.node, producer.def.tensor("value", constant)));
    outputs = {top_.add_value(std::move(constant))};
  }
  auto port = static_cast<size_t>(source.port);
  // How many outputs an unknown operator has is unknown too, and the model will never run.
  if (producer.entry == nullptr && !translation_.module.missing.empty()) port = 0;
  if (port >= outputs.size()) {
    return invalid_model("node {} has no output {} here; check the tensor's name", Quoted{producer.def.name},
                         source.port);
  }
  value = outputs[port];
  return {};
}

Status Translator::add_region(const std::vector<int>& nodes, int region, Scope& scope) {
  RP_TRY(spend(std::ssize(nodes)));
  // The body of a loop or a branch is often just a call, which makes no level of its own.
  if (translation_.depth++ > 2 * translation_.limits.max_nesting) return translation_.limits.too_deep();
  std::vector<Unit> units;
  RP_TRY(find_units(flow_, nodes, region, units));
  for (const Unit& unit : units) {
    if (unit.construct == 0) {
      RP_TRY(flow_.within(unit.nodes[0], add_node(unit.nodes[0], scope)));
    } else {
      RP_TRY(flow_.region(unit.construct).sides == 0 ? add_loop(unit, scope) : add_conditional(unit, scope));
    }
  }
  --translation_.depth;
  return {};
}

Status Translator::add_loop(const Unit& unit, Scope& scope) {
  const int loop = unit.construct;
  std::vector<int> variables;
  std::vector<int> exits;
  std::vector<int> next;
  std::vector<Ref> initial;
  for (const int index : unit.nodes) {
    const FlowNode& member = flow_.node(index);
    if (member.home == loop && member.role == Role::kExit) exits.push_back(index);
    if (member.home != loop || member.role != Role::kLoopVariable) continue;
    variables.push_back(index);
    next.push_back(member.inputs[1].node);
    RP_TRY(find(member.sources[0], initial.emplace_back()));
  }
  if (variables.empty()) return flow_.within(unit.nodes[0], invalid_model("its loop has no variables"));
  const auto build = [&](size_t which, Scope& inner, const std::vector<Ref>& arguments, std::vector<Ref>& results) {
    for (size_t i = 0; i < variables.size(); ++i) bind(variables[i], arguments[i]);
    const Region& region = flow_.region(loop);
    RP_TRY(add_region(flow_.needed_by(which == 0 ? std::vector{region.condition_node} : next, loop), loop, inner));
    if (which == 0) return find(region.selector, results.emplace_back());
    for (const int variable : variables) RP_TRY(find(flow_.node(variable).sources[1], results.emplace_back()));
    return Status();
  };
  std::vector<Ref> last;
  RP_TRY(scope.add_loop(scope_name(flow_.node(variables[0])), initial, build, last));
  for (size_t i = 0; i < variables.size(); ++i) bind(variables[i], last[i]);
  for (const int exit : exits) {
    values_[static_cast<size_t>(exit)] = values_[static_cast<size_t>(flow_.node(exit).sources[0].node)];
  }
  return {};
}

Status Translator::add_conditional(const Unit& unit, Scope& scope) {
  const Region& region = flow_.region(unit.construct);
  const auto is_merge = [&](int index) {
    return flow_.node(index).role == Role::kMerge && flow_.node(index).home == unit.construct;
  };
  std::vector<int> merges;
  std::copy_if(unit.nodes.begin(), unit.nodes.end(), std::back_inserter(merges), is_merge);
  const auto build = [&](size_t which, Scope& inner, const std::vector<Ref>& /*arguments*/, std::vector<Ref>& results) {
    const int side = unit.construct + static_cast<int>(which);
    RP_TRY(spend(std::ssize(unit.nodes)));
    std::vector<int> nodes;
    for (const int index : unit.nodes) {
      if (!is_merge(index) && flow_.encloses(side, flow_.node(index).home)) nodes.push_back(index);
    }
    RP_TRY(add_region(nodes, side, inner));
    for (const int merge : merges) RP_TRY(find(flow_.node(merge).sources[which], results.emplace_back()));
    return Status();
  };
  Ref selector;
  std::vector<Ref> results;
  RP_TRY(find(region.selector, selector));
  RP_TRY(scope.add_branch(scope_name(flow_.node(unit.nodes.back())), selector, region.by_index,
                          static_cast<size_t>(region.sides), build, results));
  for (size_t i = 0; i < merges.size(); ++i) bind(merges[i], results[i]);
  return {};
}

Status Translator::add_node(int index, Scope& scope) {
  const FlowNode& node = flow_.node(index);
  std::vector<Ref>& results = values_[static_cast<size_t>(index)];
  if (node.role == Role::kPlaceholder) {
    return !results.empty() ? Status() : invalid_argument("the outputs need it; add it to the names of the inputs");
  }
  if (node.role == Role::kVariable) {
    return invalid_model(
        "the graph isn't frozen, so this variable has no value; freeze it first, with "
        "convert_variables_to_constants");
  }
  results.clear();
  std::vector<Ref> inputs;
  RP_TRY(spend(std::ssize(node.sources)));
  for (const Endpoint source : node.sources) RP_TRY(find(source, inputs.emplace_back()));
  if (node.role != Role::kOperator) return add_functional(node, std::move(inputs), scope, results);
  if (translation_.functions.contains(node.def.op)) return call(node.def.op, inputs, scope, results);
  return add_operator(node, inputs, scope, results);
}

Status Translator::add_operator(const FlowNode& node, const std::vector<Ref>& inputs, Scope& scope,
                                std::vector<Ref>& results) {
  const NodeDef& def = node.def;
  const int64_t outputs = node.entry != nullptr ? output_count(*node.entry, def) : 1;
  RP_TRY(spend(outputs));
  RP_TRY(translation_.limits.admit_nodes(translation_.nodes += static_cast<uint64_t>(outputs) + 1));
  NodeReader reader({translation_.module, scope.graph}, def);
  results = scope.add_outputs(def.name, static_cast<size_t>(outputs));
  RP_TRY(scope.use(inputs, reader.inputs));
  RP_TRY(scope.use(results, reader.outputs));
  for (int64_t port = 0; node.entry != nullptr && port < outputs; ++port) {
    RP_TRY(check_interrupt());  // Each reads the node's attributes again.
    reader.declare_output(static_cast<size_t>(port), output_type(*node.entry, def, port));
  }
  scope.start_operator(def.op, def.name, reader.inputs, reader.outputs);
  return reader.read();
}

Status Translator::add_functional(const FlowNode& node, std::vector<Ref> inputs, Scope& scope,
                                  std::vector<Ref>& results) {
  const NodeDef& def = node.def;
  const bool is_loop = node.role == Role::kWhile;
  std::vector<std::string_view> names;
  for (const char* attribute : {"f", "cond", "body", "else_branch", "then_branch", "branches"}) {
    for (const std::string_view name : def.functions(attribute)) names.push_back(name);
  }
  if (names.size() < (is_loop || node.role == Role::kIf ? 2 : 1) || (inputs.empty() && node.role != Role::kCall)) {
    return invalid_model("it lacks a function or an input; export the model again");
  }
  if (node.role == Role::kCall) return call(names[0], inputs, scope, results);
  const auto build = [&](size_t which, Scope& inner, const std::vector<Ref>& variables, std::vector<Ref>& returned) {
    return call(names[which], is_loop ? variables : inputs, inner, returned);
  };
  if (is_loop) return scope.add_loop(def.name, inputs, build, results);
  const Ref selector = inputs[0];
  inputs.erase(inputs.begin());
  return scope.add_branch(def.name, selector, node.role == Role::kCase, names.size(), build, results);
}

Status Translator::call(std::string_view name, const std::vector<Ref>& arguments, Scope& scope,
                        std::vector<Ref>& results) {
  const auto function = translation_.functions.find(name);
  if (function == translation_.functions.end()) {
    return invalid_model("the graph's library lacks the function {}; export the model again", Quoted{name});
  }
  FunctionBody body{{translation_.limits, true}};
  RP_TRY(body.read(function->second));
  RP_TRY(spend(std::ssize(body.flow.nodes) + 1));
  if (body.arguments.size() != arguments.size()) {
    return invalid_model("it gives {} arguments to {}, which takes {}; export the model again", arguments.size(),
                         Quoted{name}, body.arguments.size());
  }
  Translator callee(translation_, body.flow, scope);
  for (size_t i = 0; i < arguments.size(); ++i) callee.bind(body.arguments[i], arguments[i]);
  RP_TRY(callee.translate(body.roots));
  for (const Endpoint result : body.results) RP_TRY(callee.find(result, results.emplace_back()));
  return {};
}

}  // namespace rp::tensorflow
