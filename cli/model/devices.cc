#include "model/devices.h"

#include <fmt/core.h>

#include "support/json.h"
#include "support/text.h"

namespace cli {
namespace {

Json device_json(const redpoll_device& device) {
  if (device.problem != nullptr) return Json::object({{"api", device.api}, {"problem", device.problem}});
  return Json::object({{"api", device.api},
                       {"index", device.index},
                       {"name", device.name},
                       {"kind", device.kind},
                       {"driver", device.driver},
                       {"max_binding_bytes", device.max_binding_bytes},
                       {"max_group_threads", device.max_group_threads}});
}

}  // namespace

void devices_command(bool json) {
  if (json)
    return Json::object({{"cpu", redpoll_cpu_tier()}, {"gpus", Json::list(redpoll::devices(), device_json)}}).print();
  fmt::print("{:<9} {}\n", "cpu", redpoll_cpu_tier());
  for (const redpoll_device& device : redpoll::devices()) {
    if (device.problem != nullptr) {
      fmt::print("{:<9} unavailable: {}\n", device.api, device.problem);
      continue;
    }
    fmt::print("{:<9} {} ({}; {}; bindings of {} MiB; groups of {} threads)\n",
               fmt::format("{} {}", device.api, device.index), device.name, device.kind, device.driver,
               device.max_binding_bytes >> 20, device.max_group_threads);
  }
}

void print_placement(redpoll::Runner& runner, size_t graphs) {
  for (size_t graph = 0; graph < graphs; ++graph) {
    if (graphs > 1) fmt::print(stderr, "graph {}\n", graph);
    size_t index = 0;
    for (const auto& [op, backend, reason] : runner.placement(graph).value()) {
      fmt::print(stderr, "{:>4} {:<30} {}{}{}\n", index++, printable(op), backend, *reason != '\0' ? ": " : "", reason);
    }
  }
  const redpoll_counters counters = runner.counters();
  fmt::print(stderr, "{} {}: {} dispatches in {} submissions, {} bytes to the device and {} back\n",
             runner.option("backend").value(), runner.option("precision").value(), counters.dispatches,
             counters.submissions, counters.bytes_to_device, counters.bytes_to_host);
}

}  // namespace cli
