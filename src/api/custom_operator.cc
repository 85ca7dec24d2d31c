#include <cstring>

#include "api/options.h"
#include "api/report.h"
#include "api/tensor.h"
#include "graph/host_call.h"
#include "import/node_writer.h"

// One node of a custom operator in one runner, as its functions see it.
struct redpoll_call : rp::State {
  // The caller reads a copy of the tensor's description through the usual handle.
  struct Operand {
    rp::Value value;
    redpoll_tensor handle;
  };

  std::vector<Operand> inputs;
  std::vector<Operand> outputs;
  rp::Bytes options;
  size_t graph = 0;
  size_t index = 0;
  rp::HostCall* shaping = nullptr;  // Only during the shape rule.
};

namespace rp {
namespace {

struct Functions {
  redpoll_operator_function shape;
  redpoll_operator_function run;
  void* context;
  redpoll_operator_function plan = nullptr;
};

struct CustomOperator : HostOpOf<CustomOperator> {
  static constexpr OpTraits kTraits{.min_inputs = 0,
                                    .max_inputs = OpTraits::kMany,
                                    .min_outputs = 0,
                                    .max_outputs = OpTraits::kMany,
                                    .has_effects = true,
                                    .runs_in_planning = true};
  Functions functions;
  Bytes options;
  size_t graph = 0;
  size_t index = 0;
  std::vector<Value> declared_inputs;  // Of unknown type where omitted; the node has only the others.
  std::vector<Value> declared_outputs;

  Status run(HostCall& host) const override {
    const bool planning = host.planning();
    if (planning && functions.plan == nullptr) {
      host.defer();
      return {};
    }
    auto& call = host.state<redpoll_call>();
    call.options = options;
    call.graph = graph;
    call.index = index;
    describe(declared_inputs, call.inputs);
    describe(declared_outputs, call.outputs);
    for (size_t i = 0, next = 0; i < call.inputs.size(); ++i) {
      Value& input = call.inputs[i].value;
      if (input.type.known()) static_cast<Tensor&>(input) = *host.in(next++);
      if (planning && !declared_inputs[i].constant()) input.data = nullptr;
    }
    call.shaping = &host;
    Status status = invoke(planning ? functions.plan : functions.shape, call);
    call.shaping = nullptr;
    RP_TRY(std::move(status));
    for (size_t i = 0; i < call.outputs.size(); ++i) {
      if (call.outputs[i].value.data != nullptr) continue;
      if (!planning) {
        return invalid_argument("its shape rule left out output {}; call redpoll_call_set_output() for each", i);
      }
      host.defer();
    }
    if (planning) return {};
    RP_TRY(invoke(functions.run, call));
    for (size_t i = 0; i < call.outputs.size(); ++i) {
      if (host.out(i).type.data == DataType::kString) RP_TRY(host.heap().keep_text(host.out(i).span<Text>()));
    }
    return {};
  }

  static void describe(const std::vector<Value>& declared, std::vector<redpoll_call::Operand>& operands) {
    operands.resize(declared.size());
    for (size_t i = 0; i < declared.size(); ++i) {
      if (operands[i].handle.value == nullptr) operands[i].handle.value = &(operands[i].value = declared[i]);
      operands[i].value.data = nullptr;
    }
  }

  Status invoke(redpoll_operator_function function, redpoll_call& call) const {
    clear_last_error();
    const redpoll_status result = function(functions.context, &call);
    if (result == REDPOLL_OK) return {};
    const std::string_view message = redpoll_last_error();
    return error(static_cast<Code>(result), "{}", message.empty() ? "the custom operator failed" : message);
  }
};

struct RegisteredOperator : CustomReader {
  Functions functions;

  Status read(NodeWriter& writer, Bytes options) const override {
    CustomOperator op;
    op.functions = functions;
    op.options = options;
    op.graph = static_cast<size_t>(&writer.graph - writer.module.graphs.data());
    op.index = writer.graph.sources.size() - 1;
    for (const ValueId id : writer.inputs)
      op.declared_inputs.push_back(id == kNoValue ? Value() : writer.graph.value(id));
    for (const ValueId id : writer.outputs) op.declared_outputs.push_back(writer.graph.value(id));
    std::erase(writer.inputs, kNoValue);
    return writer.finish(std::move(op));
  }
};

Status set_output(redpoll_call& call, size_t position, redpoll_type given, const Shape& shape) {
  if (call.shaping == nullptr || position >= call.outputs.size()) {
    return invalid_argument("output {} can't be set; set each of the {} outputs in the shape rule", position,
                            call.outputs.size());
  }
  Value& value = call.outputs[position].value;
  const DataType type = value.type.data;
  if (static_cast<int>(given) != static_cast<int>(type)) {
    return invalid_argument("the model declares output {} as {}, not {}; give that type", position, type,
                            redpoll_type_name(given));
  }
  Slot& slot = call.shaping->out(position);
  RP_TRY(slot.allocate(value.type, shape));
  if (type == DataType::kString) std::memset(slot.data, 0, slot.bytes());
  static_cast<Tensor&>(value) = slot;
  return {};
}

const redpoll_tensor* find_operand(const std::vector<redpoll_call::Operand>& operands, size_t position) {
  return position < operands.size() && operands[position].value.type.known() ? &operands[position].handle : nullptr;
}

}  // namespace
}  // namespace rp

redpoll_status redpoll_options_add_operator(redpoll_options* options, const char* name, redpoll_operator_function shape,
                                            redpoll_operator_function run, void* context) {
  if (options == nullptr || name == nullptr || shape == nullptr || run == nullptr) return rp::report_null(__func__);
  auto registered = std::make_shared<rp::RegisteredOperator>();
  registered->name = name;
  registered->functions = {shape, run, context};
  auto& readers = options->import.custom_readers;
  readers.insert(readers.begin(), std::move(registered));  // The first of a name is used.
  return REDPOLL_OK;
}

redpoll_status redpoll_options_plan_operator(redpoll_options* options, const char* name,
                                             redpoll_operator_function plan) {
  if (options == nullptr || name == nullptr || plan == nullptr) return rp::report_null(__func__);
  for (auto& reader : options->import.custom_readers) {
    if (reader->name != name) continue;
    auto planned = std::make_shared<rp::RegisteredOperator>(static_cast<const rp::RegisteredOperator&>(*reader));
    planned->functions.plan = plan;
    reader = std::move(planned);
    return REDPOLL_OK;
  }
  return rp::report(rp::invalid_argument("there is no operator {}; add it first", rp::Quoted{name}));
}

size_t redpoll_call_graph(const redpoll_call* call) { return call != nullptr ? call->graph : 0; }

size_t redpoll_call_index(const redpoll_call* call) { return call != nullptr ? call->index : 0; }

size_t redpoll_call_input_count(const redpoll_call* call) { return call != nullptr ? call->inputs.size() : 0; }

size_t redpoll_call_output_count(const redpoll_call* call) { return call != nullptr ? call->outputs.size() : 0; }

const redpoll_tensor* redpoll_call_input(const redpoll_call* call, size_t position) {
  return call != nullptr ? rp::find_operand(call->inputs, position) : nullptr;
}

const redpoll_tensor* redpoll_call_output(const redpoll_call* call, size_t position) {
  return call != nullptr ? rp::find_operand(call->outputs, position) : nullptr;
}

const void* redpoll_call_options(const redpoll_call* call, size_t* size) {
  if (size != nullptr) *size = call != nullptr ? call->options.size() : 0;
  return call != nullptr ? call->options.data() : nullptr;
}

redpoll_status redpoll_call_set_output(redpoll_call* call, size_t position, redpoll_type type, const int64_t* dims,
                                       size_t rank) {
  if (call == nullptr || (dims == nullptr && rank != 0)) return rp::report_null(__func__);
  return rp::report(rp::set_output(*call, position, type, rp::Shape(std::span(dims, rank))));
}

redpoll_status redpoll_call_fail(redpoll_call* call, const char* message) {
  if (call == nullptr || message == nullptr) return rp::report_null(__func__);
  return rp::report(rp::invalid_data("{}", message));
}
