#include <algorithm>
#include <map>
#include <numeric>

#include "api/report.h"
#include "api/runner.h"
#include "api/work.h"
#include "graph/op.h"

namespace rp {
namespace {

// Counts one graph's operators as they are lowered.
class Counter final : public PlanObserver {
 public:
  Counter(const Graph& graph, PlanObserver* next, std::vector<uint64_t>& counts)
      : graph_(graph), next_(next), counts_(counts), counted_(graph.nodes.size()) {
    counts_.assign(graph.sources.size(), 0);
  }

  void on_lowered(const Graph& graph, const StageSpec& stage, const Program& program) override {
    if (next_ != nullptr) next_->on_lowered(graph, stage, program);
    if (&graph != &graph_ || counted_[stage.first_node]) return;
    for (size_t node = stage.first_node; node < stage.end_node; ++node) counted_[node] = true;
    for (const Instruction& step : program.instructions) {
      if (step.source >= 0) counts_[static_cast<size_t>(step.source)] += multiply_adds(step);
    }
  }

  void on_planned(const Graph& graph, const Program& program) override {
    if (next_ != nullptr) next_->on_planned(graph, program);
  }

  bool partial() const {
    for (size_t node = 0; node < counted_.size(); ++node) {
      const Op& op = *graph_.nodes[node].op;
      if (op.is_host() ? !static_cast<const HostOp&>(op).callees().empty() : !counted_[node]) return true;
    }
    return false;
  }

 private:
  const Graph& graph_;
  PlanObserver* next_;
  std::vector<uint64_t>& counts_;
  std::vector<bool> counted_;
};

// The file's constants: not those folded from them, and each once however many tensors share it.
uint64_t weight_bytes(const Module& module) {
  std::map<const void*, size_t> constants;
  for (const Graph& graph : module.graphs) {
    std::vector<bool> computed(graph.values.size());
    for (const SourceOperator& op : graph.sources) {
      for (const int32_t output : op.outputs) {
        if (output >= 0) computed[static_cast<size_t>(output)] = !op.inputs.empty();
      }
    }
    for (size_t id = 0; id < graph.file_values; ++id) {
      const Value& value = graph.values[id];
      if (value.constant() && !computed[id]) constants.try_emplace(value.data, value.bytes());
    }
  }
  uint64_t bytes = 0;
  for (const auto& constant : constants) bytes += constant.second;
  return bytes;
}

Status gather(redpoll_runner& runner, redpoll_statistics& statistics) {
  Session& session = *runner.session;
  Workspace& workspace = session.workspace();
  const Graph& graph = runner.entry->graph();
  statistics = {.graph = static_cast<size_t>(&graph - session.module().graphs.data()),
                .weight_bytes = weight_bytes(session.module())};
  Counter counter(graph, workspace.plan_observer, runner.multiply_adds);
  runner.entry->drop_plans();
  PlanObserver* const usual = std::exchange(workspace.plan_observer, &counter);
  Status status = runner.entry->prepare();
  workspace.plan_observer = usual;
  statistics.arena_bytes = workspace.arena.capacity();
  statistics.multiply_adds = std::accumulate(runner.multiply_adds.begin(), runner.multiply_adds.end(), uint64_t{0});
  statistics.operator_multiply_adds = runner.multiply_adds.data();
  statistics.partial = counter.partial();
  return status;
}

}  // namespace
}  // namespace rp

redpoll_status redpoll_runner_statistics(redpoll_runner* runner, redpoll_statistics* statistics) {
  if (runner == nullptr || statistics == nullptr) return rp::report_null(__func__);
  return rp::report(rp::watched(runner->session->watch(), [&] { return rp::gather(*runner, *statistics); }));
}
