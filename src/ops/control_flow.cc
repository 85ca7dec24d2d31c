#include "ops/control_flow.h"

#include <algorithm>

#include "base/elements.h"
#include "graph/host_call.h"

namespace rp::ops {
namespace {

Status check_arity(const Callee& callee, size_t inputs, size_t outputs) {
  if (callee.inputs().size() == inputs && callee.outputs().size() == outputs) return {};
  return invalid_model("it calls a graph with {} inputs and {} outputs, but needs {} and {}; export the model again",
                       callee.inputs().size(), callee.outputs().size(), inputs, outputs);
}

// Hands the input over if nothing else needs it, and otherwise lends it.
Status pass(const HostCall& call, size_t input, Slot& parameter) {
  if (Slot* expiring = call.expiring(input); expiring != nullptr && expiring->owns_data()) {
    return parameter.take(*expiring);
  }
  parameter.borrow(call.slot(input));
  return {};
}

Status collect(const HostCall& call, std::span<Slot* const> results) {
  for (size_t i = 0; i < call.output_count(); ++i) {
    if (call.wanted(i)) RP_TRY(call.out(i).take(*results[i]));
  }
  return {};
}

Status invoke(const HostCall& call, size_t first_input, Callee& callee) {
  RP_TRY(check_arity(callee, call.input_count() - first_input, call.output_count()));
  for (size_t i = first_input; i < call.input_count(); ++i) RP_TRY(pass(call, i, *callee.inputs()[i - first_input]));
  RP_TRY(callee.run());
  return collect(call, callee.outputs());
}

// One number is true unless it is 0. TensorFlow also takes a whole tensor or a string, which is true unless empty.
Status read_truth(Slot& tensor, bool& truth) {
  RP_TRY(tensor.fetch());
  if (tensor.elements() == 1 && is_real(tensor.type.data)) {
    truth = real_at(tensor, 0) != 0;
  } else if (tensor.rank() == 0 && tensor.type.data == DataType::kString) {
    truth = tensor.as<Text>()->size != 0;
  } else if (tensor.rank() > 0 && tensor.type.data != DataType::kBool) {
    truth = tensor.elements() != 0;
  } else {
    return invalid_data("its condition is {}, not one value; check the shapes of the model's inputs", tensor);
  }
  return {};
}

Status iterate(Callee& body, std::span<Slot* const> variables, std::span<Slot* const> next) {
  RP_TRY(body.run());
  for (size_t i = 0; i < variables.size(); ++i) {
    if (variables[i] != next[i]) RP_TRY(variables[i]->take(*next[i]));
  }
  return {};
}

Status run_conditional(Callee& condition, Callee& body) {
  const std::span<Slot* const> variables = body.inputs();
  const std::span<Slot* const> tested = condition.inputs();
  RP_TRY(check_arity(condition, std::min(tested.size(), variables.size()), 1));
  while (true) {
    for (size_t i = 0; i < tested.size(); ++i) tested[i]->borrow(*variables[i]);
    RP_TRY(condition.run());
    bool again = false;
    RP_TRY(read_truth(*condition.outputs()[0], again));
    if (!again) return {};
    RP_TRY(iterate(body, variables, body.outputs()));
  }
}

Status run_counted(std::span<const While::Bound> bounds, Callee& body) {
  const std::span<Slot* const> variables = body.inputs();
  const std::span<Slot* const> next = body.outputs();
  uint64_t iterations = UINT64_MAX;
  for (const While::Bound& bound : bounds) {
    Slot& counter = *variables[bound.counter];
    Slot& limit = *variables[bound.limit];
    const DataType type = counter.type.data;
    if ((type != DataType::kInt32 && type != DataType::kInt64) || limit.type.data != type || counter.elements() != 1 ||
        limit.elements() != 1) {
      return invalid_data("its condition compares {} with {}, not two integers; check the model's inputs", counter,
                          limit);
    }
    RP_TRY(counter.own());
    RP_TRY(limit.fetch());
    const int64_t start = integer_at(counter, 0);
    const int64_t end = std::max(start, integer_at(limit, 0));
    iterations = std::min(iterations, static_cast<uint64_t>(end) - static_cast<uint64_t>(start));
  }
  for (; iterations > 0; --iterations) {
    RP_TRY(iterate(body, variables, next));
    for (const While::Bound& bound : bounds) {
      const Slot& counter = *variables[bound.counter];
      if (counter.type.data == DataType::kInt32) {
        ++*counter.as<int32_t>();
      } else {
        ++*counter.as<int64_t>();
      }
    }
  }
  return {};
}

void append_values(std::string& message, const Tensor& tensor, int64_t most) {
  const bool is_text = tensor.type.data == DataType::kString;
  if (!is_text && !is_real(tensor.type.data)) return append_text(message, tensor);
  message += '[';
  for (int64_t i = 0; i < std::min(tensor.elements(), most); ++i) {
    if (i != 0) message += ' ';
    message += is_text ? format("{}", Quoted{tensor.as<Text>()[i].view()}) : format("{}", real_at(tensor, i));
  }
  message += tensor.elements() > most ? " ...]" : "]";
}

struct Progress : State {
  bool done = false;
};

}  // namespace

Status While::run(HostCall& call) const {
  Callee& loop_body = call.callee(1);
  RP_TRY(check_arity(loop_body, call.input_count(), call.input_count()));
  if (call.output_count() > call.input_count()) {
    return invalid_model("it has more outputs than loop variables; export the model again");
  }
  const std::span<Slot* const> variables = loop_body.inputs();
  for (size_t i = 0; i < variables.size(); ++i) RP_TRY(pass(call, i, *variables[i]));
  RP_TRY(bounds.empty() ? run_conditional(call.callee(0), loop_body) : run_counted(bounds, loop_body));
  return collect(call, variables);
}

Status Branch::run(HostCall& call) const {
  int64_t index = 0;
  if (selector == Selector::kTruth) {
    bool truth = false;
    RP_TRY(read_truth(call.slot(0), truth));
    index = truth ? 1 : 0;
  } else {
    RP_TRY(call.slot(0).fetch());
    RP_TRY(call.read_integer(0, index));
  }
  const uint64_t chosen = std::min<uint64_t>(static_cast<uint64_t>(index), graphs.size() - 1);
  return invoke(call, 1, call.callee(static_cast<size_t>(chosen)));
}

Status Call::run(HostCall& call) const { return invoke(call, 0, call.callee(0)); }

Status CallOnce::run(HostCall& call) const {
  Progress& own = call.state<Progress>();
  if (own.done) return {};
  // The mark is shared, so that a second signature doesn't undo what the first has done since.
  const int64_t index = call.resources().index_of(format("called {}", graph));
  if (!*call.resources().find(index)) {
    RP_TRY(invoke(call, 0, call.callee(0)));
    *call.resources().find(index) = std::make_unique<State>();
  }
  own.done = true;
  return {};
}

Status Assert::run(HostCall& call) const {
  constexpr int64_t kMostShown = 32;
  bool holds = false;
  RP_TRY(read_truth(call.slot(0), holds));
  if (holds) return {};
  std::string details;
  for (size_t i = 1; i < call.input_count(); ++i) {
    details += i == 1 ? ": " : " ";
    append_values(details, *call.in(i), shown_elements < 0 ? kMostShown : std::min(shown_elements, kMostShown));
  }
  return invalid_data("the model's assertion failed{}; check the inputs", details);
}

}  // namespace rp::ops
