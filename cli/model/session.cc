#include "model/session.h"

#include "support/failure.h"
#include "support/text.h"

namespace cli {
namespace {

std::optional<size_t> position_of(redpoll::Tensor tensor, redpoll::Runner& main,
                                  redpoll::Result<redpoll::Tensor> (redpoll::Runner::*port)(size_t)) {
  for (size_t position = 0; const auto other = (main.*port)(position); ++position) {
    if (other->handle() == tensor.handle()) return position;
  }
  return {};
}

}  // namespace

std::string Engine::text() const {
  if (backend == "reference") return backend;
  if (is_gpu()) return fmt::format("{} ({}), {}", backend, device, precision);
  return fmt::format("cpu ({}), {} thread{}", device, threads, threads == 1 ? "" : "s");
}

Json Engine::json() const {
  return Json::object({{"backend", backend}, {"device", device}, {"precision", precision}, {"threads", threads}});
}

Session::Session(const ModelFile& file, const redpoll::Options& options)
    : file_(file), main_(redpoll::Runner::create(file.model(), options).value()) {
  if (!file.arguments().signature) return;
  signature_ = main_.signature(*file.arguments().signature).value();
  const auto port = signature_->output(0);
  if (!port) return;
  for (size_t graph = 0; graph < graph_count(); ++graph) {
    const size_t index = redpoll_tensor_index(port->handle());
    const bool has_index = index < redpoll_model_tensor_count(file.model().handle(), graph);
    if (has_index && tensor(graph, index).handle() == port->handle()) graph_ = graph;
  }
}

Engine Session::engine() {
  const auto option = [this](const char* name) { return main_.option(name).value(); };
  Engine engine{option("backend"), "", option("precision"), static_cast<unsigned>(std::stoul(option("threads")))};
  if (engine.backend == "cpu") engine.device = redpoll_cpu_tier();
  if (!engine.is_gpu()) return engine;
  for (const redpoll_device& device : redpoll::devices()) {
    if (device.api == engine.backend && std::to_string(device.index) == option("device")) engine.device = device.name;
  }
  return engine;
}

size_t Session::graph_count() const { return redpoll_model_graph_count(file_.model().handle()); }

std::vector<Operator> Session::operators(size_t graph) {
  const redpoll_model* model = file_.model().handle();
  std::vector<Operator> result(redpoll_model_operator_count(model, graph));
  for (size_t index = 0; index < result.size(); ++index) {
    redpoll_operator op{};
    if (redpoll_model_operator(model, graph, index, &op) != REDPOLL_OK) fail("{}", redpoll_last_error());
    // Leaves out omitted operands, and any that have no handle.
    const auto in_file = [&](std::span<const int32_t> tensors) {
      std::vector<int32_t> kept(tensors.begin(), tensors.end());
      std::erase_if(kept,
                    [&](int32_t i) { return static_cast<size_t>(i) >= redpoll_model_tensor_count(model, graph); });
      return kept;
    };
    Operator& entry = result[index];
    entry = {op.name, "", in_file({op.inputs, op.input_count}), in_file({op.outputs, op.output_count})};
    if (!entry.outputs.empty()) entry.name = tensor(graph, entry.outputs[0]).name();
  }
  return result;
}

redpoll::Tensor Session::tensor(size_t graph, size_t index) {
  redpoll_tensor* handle = nullptr;
  if (redpoll_runner_tensor(main_.handle(), graph, index, &handle) != REDPOLL_OK) fail("{}", redpoll_last_error());
  return redpoll::Tensor(handle);
}

std::optional<size_t> Session::main_input(size_t position) {
  return position_of(runner().input(position).value(), main_, &redpoll::Runner::input);
}

std::optional<size_t> Session::main_output(size_t position) {
  return position_of(runner().output(position).value(), main_, &redpoll::Runner::output);
}

std::string operator_ranges(size_t graph, std::span<const int32_t> indices) {
  std::vector<std::string> ranges;
  for (size_t first = 0, last = 0; first < indices.size(); first = ++last) {
    while (last + 1 < indices.size() && indices[last + 1] == indices[last] + 1) ++last;
    ranges.push_back(fmt::format("{}{}{}", graph > 0 ? fmt::format("{}:", graph) : "", indices[first],
                                 last > first ? fmt::format("-{}", indices[last]) : ""));
  }
  return joined(ranges, ",");
}

}  // namespace cli
