#include "inspect/summary.h"

#include <algorithm>

#include "inputs/image_layout.h"
#include "model/metadata.h"

namespace cli {
namespace {

Port read_port(std::string_view name, redpoll::Tensor tensor) {
  const redpoll_quantization q = tensor.quantization();
  return {.name = std::string(name),
          .tensor = redpoll_tensor_index(tensor.handle()),
          .type = tensor.type(),
          .declared = {tensor.declared_dims().begin(), tensor.declared_dims().end()},
          .dims = Dims{tensor.dims().begin(), tensor.dims().end()},
          .scales = {q.scales, q.scales + q.count},
          .zero_points = {q.zero_points, q.zero_points + q.count},
          .axis = q.axis};
}

Ports read_ports(redpoll::Runner& runner) {
  Ports ports;
  for (size_t i = 0; i < runner.input_count(); ++i) {
    ports.inputs.push_back(read_port(runner.input_name(i), runner.input(i).value()));
  }
  for (size_t i = 0; i < runner.output_count(); ++i) {
    ports.outputs.push_back(read_port(runner.output_name(i), runner.output(i).value()));
  }
  return ports;
}

void add_metadata(Summary& summary, Session& session, Notes& notes) {
  const redpoll::Model& model = session.file().model();
  const auto succeeds = [&](redpoll_status status) {
    if (status != REDPOLL_OK) notes.add("{}", redpoll_last_error());
    return status == REDPOLL_OK;
  };
  for (const char* name : {"name", "description", "version", "author", "license", "min_runtime_version"}) {
    redpoll_string value{};
    if (!succeeds(redpoll_model_metadata(model.handle(), name, &value))) continue;
    std::string text(std::string_view(value.data, value.size));
    text.erase(text.find_last_not_of('\0') + 1);
    if (!text.empty()) summary.metadata.emplace_back(name, text);
  }
  for (size_t i = 0; i < summary.ports.inputs.size(); ++i) {
    const std::optional<size_t> position = session.main_input(i);
    if (!position) continue;
    Port& port = summary.ports.inputs[i];
    const size_t channels = find_image_layout(port.declared).value_or(ImageLayout{}).channels;
    std::vector<float> mean(channels), stddev(channels);
    int found = 0;
    if (succeeds(redpoll_model_input_normalization(model.handle(), *position, channels, mean.data(), stddev.data(),
                                                   &found)) &&
        found) {
      port.mean = mean;
      port.stddev = stddev;
    }
    succeeds(redpoll_model_input_sample_rate(model.handle(), *position, &port.sample_rate));
  }
  for (size_t i = 0; i < summary.ports.outputs.size(); ++i) {
    summary.ports.outputs[i].labels = packed_labels(model, session.main_output(i), notes);
  }
}

// The shapes between operators are known only to a runner that keeps those tensors, and `probe` is one.
std::vector<std::vector<PlacedOperator>> read_graphs(Session& probe, const Ports& ports, bool knows_scalars) {
  std::vector<std::vector<PlacedOperator>> graphs(probe.graph_count());
  for (size_t graph = 0; graph < graphs.size(); ++graph) {
    for (Operator& op : probe.operators(graph)) {
      // Before planning, only constants have data.
      const auto has_data = [&](int32_t index) { return !probe.tensor(graph, index).bytes().empty(); };
      const bool constant = !op.outputs.empty() && std::ranges::all_of(op.outputs, has_data);
      graphs[graph].push_back({std::move(op), "", constant});
    }
  }
  // Where either call fails, the shapes that the file declares remain.
  for (size_t i = 0; i < ports.inputs.size(); ++i) (void)probe.runner().input(i).value().resize(*ports.inputs[i].dims);
  (void)probe.runner().prepare();
  for (size_t graph = 0; graph < graphs.size(); ++graph) {
    for (PlacedOperator& op : graphs[graph]) {
      if (op.outputs.empty()) continue;
      const redpoll::Tensor result = probe.tensor(graph, op.outputs[0]);
      if (result.type() == REDPOLL_NO_TYPE) continue;
      op.result = result.dims().empty() && !knows_scalars ? redpoll_type_name(result.type())
                                                          : describe(result.type(), result.dims());
    }
  }
  return graphs;
}

std::vector<OperatorCount> count_operators(const std::vector<std::vector<PlacedOperator>>& graphs) {
  std::vector<OperatorCount> counts;
  for (const auto& graph : graphs) {
    for (const PlacedOperator& op : graph) {
      auto found = std::ranges::find(counts, op.type, &OperatorCount::type);
      if (found == counts.end()) found = counts.insert(found, {op.type});
      ++found->count;
      found->multiply_adds += op.multiply_adds;
    }
  }
  std::ranges::sort(counts, [](const OperatorCount& a, const OperatorCount& b) {
    return std::tie(b.multiply_adds, b.count, a.type) < std::tie(a.multiply_adds, a.count, b.type);
  });
  return counts;
}

}  // namespace

Summary summarize(Session& session, Notes& notes) {
  const ModelFile& file = session.file();
  Summary summary{.path = file.arguments().path,
                  .format = file.is_tflite() ? "tflite" : "graphdef",
                  .bytes = file.bytes().size(),
                  .engine = session.engine()};
  if (redpoll_runner_statistics(session.runner().handle(), &summary.statistics) != REDPOLL_OK) {
    summary.problem = redpoll_last_error();
  }
  summary.ports = read_ports(session.runner());
  // In a GraphDef, what planning didn't reach looks like a scalar.
  const bool knows_scalars = file.is_tflite() || (summary.problem.empty() && !summary.statistics.partial);
  for (Port& output : summary.ports.outputs) {
    if (output.dims->empty() && !knows_scalars) output.dims.reset();
  }
  add_metadata(summary, session, notes);

  Session probe(file, {{"backend", "reference"}, {"preserve_tensors", "true"}});
  summary.graphs = read_graphs(probe, summary.ports, knows_scalars);
  for (size_t i = 0; i < file.model().signature_count(); ++i) {
    const std::string key(file.model().signature_key(i));
    redpoll::Runner signature = probe.runner().signature(key).value();
    summary.signatures.emplace_back(key, read_ports(signature));
  }
  for (size_t graph = 0; summary.problem.empty() && graph < summary.graphs.size(); ++graph) {
    const auto placements = session.runner().placement(graph).value();
    for (size_t i = 0; i < placements.size(); ++i) {
      PlacedOperator& op = summary.graphs[graph][i];
      op.backend = placements[i].backend;
      op.reason = placements[i].reason;
      if (graph == summary.statistics.graph) op.multiply_adds = summary.statistics.operator_multiply_adds[i];
    }
  }
  summary.statistics.operator_multiply_adds = nullptr;  // The runner's.
  summary.counts = count_operators(summary.graphs);
  return summary;
}

}  // namespace cli
