#include <algorithm>
#include <map>

#include "inspect/summary.h"
#include "support/table.h"
#include "support/text.h"

namespace cli {
namespace {

std::string numbers_text(const std::vector<float>& values) {
  std::vector<std::string> parts;
  for (const float value : values) parts.push_back(fmt::format("{:g}", value));
  return std::ranges::count(parts, parts[0]) == std::ssize(parts) ? parts[0] : joined(parts, ",");
}

std::string port_details(const Port& port) {
  constexpr size_t kLabelsShown = 3;
  std::vector<std::string> details;
  if (port.scales.size() == 1)
    details.push_back(fmt::format("scale {:g}, zero point {}", port.scales[0], port.zero_points[0]));
  if (port.scales.size() > 1) details.push_back(fmt::format("{} scales along axis {}", port.scales.size(), port.axis));
  if (!port.mean.empty())
    details.push_back(fmt::format("expects (x - {}) / {}", numbers_text(port.mean), numbers_text(port.stddev)));
  if (port.sample_rate != 0) details.push_back(fmt::format("{} Hz", port.sample_rate));
  if (!port.labels.empty()) {
    Labels first = port.labels;
    first.resize(std::min(first.size(), kLabelsShown));
    details.push_back(fmt::format("{} labels: {}{}", port.labels.size(), joined(first),
                                  first.size() < port.labels.size() ? ", ..." : ""));
  }
  return joined(details, "; ");
}

void print_ports(const Ports& ports, const std::string& title) {
  Table table({"", "", "", ""});
  for (const auto& [side, list] : {std::pair("in", &ports.inputs), {"out", &ports.outputs}}) {
    for (const Port& port : *list) {
      // A GraphDef declares no shapes for its outputs, and post-processing operators declare wrong ones.
      const bool is_open = std::ranges::count(port.declared, -1) > 0;
      const std::string type =
          port.dims ? describe(port.type, is_open ? port.declared : *port.dims) : redpoll_type_name(port.type);
      table.add({side, port.name, type, port_details(port)});
    }
  }
  table.print(title);
}

std::string count_or_blank(uint64_t count) { return count > 0 ? count_text(count) : ""; }

void print_places(const Summary& summary) {
  constexpr size_t kTypesShown = 4;
  struct Group {
    size_t count = 0;
    std::vector<std::string> types;
  };
  std::map<std::pair<std::string, std::string>, Group> groups;
  for (const auto& graph : summary.graphs) {
    for (const PlacedOperator& op : graph) {
      Group& group = groups[{op.backend, op.reason}];
      ++group.count;
      if (std::ranges::count(group.types, op.type) == 0) group.types.push_back(op.type);
    }
  }
  Table table({">operators", "on", "types", "because"});
  for (auto& [place, group] : groups) {
    if (group.types.size() > kTypesShown) {
      group.types.resize(kTypesShown);
      group.types.back() = "...";
    }
    table.add({std::to_string(group.count), place.first, joined(group.types), place.second});
  }
  table.print("Placement with " + summary.engine.text());
}

void print_operators(const std::vector<PlacedOperator>& graph, const std::string& title, bool with_placement) {
  Table table({">#", "type", "result", ">multiply-adds", "on", "name", "because"});
  for (const PlacedOperator& op : graph) {
    table.add({std::to_string(&op - graph.data()), op.type, op.constant ? "constant " + op.result : op.result,
               count_or_blank(op.multiply_adds), with_placement ? op.backend : "", op.name,
               with_placement ? op.reason : ""});
  }
  table.print(title);
}

Json port_json(const Port& port) {
  Json json = Json::object({{"name", port.name},
                            {"tensor", port.tensor},
                            {"type", redpoll_type_name(port.type)},
                            {"shape", port.dims},
                            {"declared_shape", port.declared}});
  if (!port.scales.empty()) {
    json.add("quantization",
             Json::object({{"scales", port.scales}, {"zero_points", port.zero_points}, {"axis", port.axis}}));
  }
  if (!port.mean.empty()) json.add("normalization", Json::object({{"mean", port.mean}, {"std", port.stddev}}));
  if (port.sample_rate != 0) json.add("sample_rate", port.sample_rate);
  if (!port.labels.empty()) json.add("labels", port.labels);
  return json;
}

Json signature_json(const std::pair<std::string, Ports>& signature) {
  return Json::object({{"key", signature.first},
                       {"inputs", Json::list(signature.second.inputs, port_json)},
                       {"outputs", Json::list(signature.second.outputs, port_json)}});
}

Json operator_json(const PlacedOperator& op) {
  return Json::object({{"type", op.type},
                       {"name", op.name},
                       {"inputs", op.inputs},
                       {"outputs", op.outputs},
                       {"result", op.result},
                       {"constant", op.constant},
                       {"multiply_adds", op.multiply_adds},
                       {"backend", op.backend.empty() ? Json() : Json(op.backend)},
                       {"reason", op.reason}});
}

}  // namespace

void print_summary(const Summary& summary, bool with_placement, bool with_operators) {
  const redpoll_statistics& statistics = summary.statistics;
  const bool runs = summary.problem.empty();
  fmt::print("{}\n", coloured(printable(summary.path), Colour::kBold));
  Table facts({"", ""});
  facts.add({"format", fmt::format("{}, {}", summary.format == "tflite" ? "TensorFlow Lite" : "frozen GraphDef",
                                   size_text(summary.bytes))});
  for (const auto& [name, value] : summary.metadata) facts.add({name, value});
  facts.add({"weights", size_text(statistics.weight_bytes)});
  if (runs && !summary.engine.is_gpu()) facts.add({"arena", size_text(statistics.arena_bytes)});
  if (runs) {
    facts.add(
        {"multiply-adds", count_text(statistics.multiply_adds) +
                              (statistics.partial ? ", besides loops, branches and shapes that depend on data" : "")});
  }
  facts.print();
  print_ports(summary.ports, "Inputs and outputs");
  for (const auto& [key, ports] : summary.signatures) print_ports(ports, fmt::format("Signature \"{}\"", key));

  Table counts({">count", "type", ">multiply-adds"});
  size_t total = 0;
  for (const auto& [type, count, multiply_adds] : summary.counts) {
    counts.add({std::to_string(count), type, count_or_blank(multiply_adds)});
    total += count;
  }
  const size_t graphs = summary.graphs.size();
  counts.print(fmt::format("Operators: {}{}", total, graphs > 1 ? fmt::format(" in {} graphs", graphs) : ""));
  for (size_t graph = 0; with_operators && graph < graphs; ++graph) {
    print_operators(summary.graphs[graph], fmt::format("Graph {}", graph), with_placement);
  }
  if (runs && with_placement) print_places(summary);
  if (!runs) fmt::print("\n{} {}\n", coloured("It can't run:", Colour::kRed), printable(summary.problem));
}

Json to_json(const Summary& summary) {
  const bool runs = summary.problem.empty();
  Json metadata = Json::object(), counts = Json::object();
  for (const auto& [name, value] : summary.metadata) metadata.add(name, value);
  for (const OperatorCount& entry : summary.counts) counts.add(entry.type, entry.count);
  return Json::object({
      {"model", summary.path},
      {"format", summary.format},
      {"bytes", summary.bytes},
      {"problem", runs ? Json() : Json(summary.problem)},
      {"metadata", metadata},
      {"inputs", Json::list(summary.ports.inputs, port_json)},
      {"outputs", Json::list(summary.ports.outputs, port_json)},
      {"signatures", Json::list(summary.signatures, signature_json)},
      {"weight_bytes", summary.statistics.weight_bytes},
      {"arena_bytes", runs ? Json(summary.statistics.arena_bytes) : Json()},
      {"multiply_adds", runs ? Json(summary.statistics.multiply_adds) : Json()},
      {"partial", summary.statistics.partial != 0},
      {"engine", summary.engine.json()},
      {"operator_counts", counts},
      {"graph", summary.statistics.graph},
      {"graphs", Json::list(summary.graphs, [](const auto& graph) { return Json::list(graph, operator_json); })},
  });
}

}  // namespace cli
