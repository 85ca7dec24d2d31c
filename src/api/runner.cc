#include "api/runner.h"

#include <span>

#include "api/gpu.h"
#include "api/report.h"

namespace rp {
namespace {

using Port = redpoll_runner::Port;

std::vector<Port> ports_in_order(const std::vector<redpoll_tensor*>& tensors) {
  std::vector<Port> ports;
  for (redpoll_tensor* tensor : tensors) ports.push_back({redpoll_tensor_name(tensor), tensor});
  return ports;
}

std::vector<Port> ports_by_name(const std::vector<redpoll_tensor*>& tensors, std::span<const Signature::Port> named) {
  std::vector<Port> ports;
  for (const Signature::Port& port : named) ports.push_back({port.name.c_str(), tensors[port.position]});
  return ports;
}

Status find_signature(const Module& module, const char* key, const Signature*& found) {
  std::string keys;
  for (const Signature& signature : module.signatures) {
    found = &signature;
    if (key != nullptr ? signature.key == key : module.signatures.size() == 1) return {};
    keys += format(keys.empty() ? "{}" : ", {}", Quoted{signature.key});
  }
  if (keys.empty()) return invalid_argument("the model has no signatures; run its main graph");
  if (key == nullptr) return invalid_argument("the model has several signatures; name one of {}", keys);
  return invalid_argument("the model has no signature {}; name one of {}", Quoted{key}, keys);
}

redpoll_status report_no_graph(size_t graph, size_t count) {
  return report(invalid_argument("there is no graph {}; the model has {}", graph, count));
}

redpoll_status get_port(const std::vector<Port>& ports, const char* kind, size_t position, redpoll_tensor** tensor) {
  *tensor = position < ports.size() ? ports[position].tensor : nullptr;
  if (*tensor != nullptr) return REDPOLL_OK;
  return report(invalid_argument("there is no {} {}; the model has {}", kind, position, ports.size()));
}

redpoll_status report_watched(redpoll_runner& runner, FunctionRef<Status()> call) {
  return report(watched(runner.session->watch(), call));
}

// For a question that a custom operator may also ask, in the middle of a run.
redpoll_status report_query(redpoll_runner& runner, FunctionRef<Status()> call) {
  return Watch::current() == &runner.session->watch() ? report(call()) : report_watched(runner, call);
}

}  // namespace
}  // namespace rp

redpoll_status redpoll_runner_create(const redpoll_model* model, const redpoll_options* options,
                                     redpoll_runner** runner) {
  if (model == nullptr || runner == nullptr) return rp::report_null(__func__);
  *runner = nullptr;
  const redpoll_options defaults;
  auto session = std::make_shared<rp::Session>();
  const rp::Status status = session->start(model->shared, options != nullptr ? *options : defaults);
  if (status.ok()) {
    rp::Entry& entry = session->entry(0);
    *runner =
        new redpoll_runner{session, &entry, rp::ports_in_order(entry.inputs()), rp::ports_in_order(entry.outputs())};
  }
  return rp::report(status);
}

redpoll_status redpoll_runner_signature(redpoll_runner* runner, const char* key, redpoll_runner** signature) {
  if (runner == nullptr || signature == nullptr) return rp::report_null(__func__);
  *signature = nullptr;
  return rp::report_query(*runner, [&] {
    const rp::Signature* found = nullptr;
    RP_TRY(rp::find_signature(runner->session->module(), key, found));
    RP_TRY(runner->session->keep_headroom_for(found->graph));
    rp::Entry& entry = runner->session->entry(found->graph);
    *signature = new redpoll_runner{runner->session, &entry, rp::ports_by_name(entry.inputs(), found->inputs),
                                    rp::ports_by_name(entry.outputs(), found->outputs)};
    return rp::Status();
  });
}

void redpoll_runner_free(redpoll_runner* runner) {
  if (!rp::gpu_drivers_have_gone()) delete runner;
}

size_t redpoll_runner_input_count(const redpoll_runner* runner) {
  return runner != nullptr ? runner->inputs.size() : 0;
}

size_t redpoll_runner_output_count(const redpoll_runner* runner) {
  return runner != nullptr ? runner->outputs.size() : 0;
}

const char* redpoll_runner_input_name(const redpoll_runner* runner, size_t position) {
  return position < redpoll_runner_input_count(runner) ? runner->inputs[position].name : nullptr;
}

const char* redpoll_runner_output_name(const redpoll_runner* runner, size_t position) {
  return position < redpoll_runner_output_count(runner) ? runner->outputs[position].name : nullptr;
}

redpoll_status redpoll_runner_input(redpoll_runner* runner, size_t position, redpoll_tensor** tensor) {
  if (runner == nullptr || tensor == nullptr) return rp::report_null(__func__);
  return rp::get_port(runner->inputs, "input", position, tensor);
}

redpoll_status redpoll_runner_output(redpoll_runner* runner, size_t position, redpoll_tensor** tensor) {
  if (runner == nullptr || tensor == nullptr) return rp::report_null(__func__);
  return rp::get_port(runner->outputs, "output", position, tensor);
}

redpoll_status redpoll_runner_tensor(redpoll_runner* runner, size_t graph, size_t index, redpoll_tensor** tensor) {
  if (runner == nullptr || tensor == nullptr) return rp::report_null(__func__);
  *tensor = nullptr;
  const std::vector<rp::Graph>& graphs = runner->session->module().graphs;
  if (graph >= graphs.size()) return rp::report_no_graph(graph, graphs.size());
  if (index >= graphs[graph].file_values) {
    return rp::report(
        rp::invalid_argument("there is no tensor {}; graph {} has {}", index, graph, graphs[graph].file_values));
  }
  return rp::report_query(*runner, [&] {
    *tensor = runner->session->entry(graph).tensor(index);
    return rp::Status();
  });
}

redpoll_status redpoll_runner_prepare(redpoll_runner* runner) {
  if (runner == nullptr) return rp::report_null(__func__);
  return rp::report_watched(*runner, [&] { return runner->session->prepare(*runner->entry); });
}

redpoll_status redpoll_runner_run(redpoll_runner* runner) {
  if (runner == nullptr) return rp::report_null(__func__);
  return rp::report_watched(*runner, [&] { return runner->entry->run(); });
}

redpoll_status redpoll_runner_start(redpoll_runner* runner) {
  if (runner == nullptr) return rp::report_null(__func__);
  return rp::report_watched(*runner, [&] { return runner->entry->run(false); });
}

redpoll_status redpoll_runner_wait(redpoll_runner* runner) {
  if (runner == nullptr) return rp::report_null(__func__);
  return rp::report_watched(*runner, [&] { return runner->session->wait(); });
}

redpoll_status redpoll_runner_reset_state(redpoll_runner* runner) {
  if (runner == nullptr) return rp::report_null(__func__);
  return rp::report_watched(*runner, [&] {
    runner->session->reset_state();
    return rp::Status();
  });
}

void redpoll_runner_cancel(redpoll_runner* runner) {
  if (runner != nullptr) runner->session->watch().cancel();
}

redpoll_status redpoll_runner_set_options(redpoll_runner* runner, const redpoll_options* options) {
  if (runner == nullptr) return rp::report_null(__func__);
  const redpoll_options defaults;
  return rp::report_watched(*runner,
                            [&] { return runner->session->set_options(options != nullptr ? *options : defaults); });
}

redpoll_status redpoll_runner_option(redpoll_runner* runner, const char* name, const char** value) {
  if (runner == nullptr || name == nullptr || value == nullptr) return rp::report_null(__func__);
  *value = nullptr;
  return rp::report_query(*runner, [&] {
    RP_TRY(rp::get_option(runner->session->options(), name, runner->option));
    *value = runner->option.c_str();
    return rp::Status();
  });
}

redpoll_status redpoll_runner_placement(redpoll_runner* runner, size_t graph, const redpoll_placement** placements,
                                        size_t* count) {
  if (runner == nullptr || placements == nullptr || count == nullptr) return rp::report_null(__func__);
  const rp::Session& session = *runner->session;
  const std::vector<rp::Graph>& graphs = session.module().graphs;
  if (graph >= graphs.size()) return rp::report_no_graph(graph, graphs.size());
  return rp::report_query(*runner, [&] {
    runner->verdicts = session.placer().verdicts(graphs[graph]);
    runner->placements.clear();
    for (const auto& [place, reason] : runner->verdicts) {
      const char* backend = place == rp::Place::kHost  ? "host"
                            : place == rp::Place::kCpu ? "cpu"
                                                       : rp::backend_name(session.options().backend);
      runner->placements.push_back(
          {graphs[graph].sources[runner->placements.size()].name.c_str(), backend, reason.c_str()});
    }
    *placements = runner->placements.data();
    *count = runner->placements.size();
    return rp::Status();
  });
}

redpoll_status redpoll_runner_counters(const redpoll_runner* runner, redpoll_counters* counters) {
  if (runner == nullptr || counters == nullptr) return rp::report_null(__func__);
  const rp::Accelerator* accelerator = runner->session->placer().accelerator();
  const rp::DeviceCounters c = accelerator != nullptr ? accelerator->counters() : rp::DeviceCounters{};
  *counters = {c.submissions,        c.dispatches,           c.bytes_to_device, c.bytes_to_host,
               c.pipelines_compiled, c.pipelines_from_cache, c.device_bytes};
  return REDPOLL_OK;
}

uint64_t redpoll_runner_layout_version(const redpoll_runner* runner) {
  return runner != nullptr ? runner->entry->layout_version() : 0;
}
