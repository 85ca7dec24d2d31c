#include "runtime/schedule.h"

#include <algorithm>

#include "graph/op.h"

namespace rp {
namespace {

// Laying out an arena takes time quadratic in its tensors, so this keeps planning linear in the graph.
constexpr size_t kMostNodesInStage = 2048;

bool reads_value(const Node& node, size_t input) {
  return input < 32 && (node.op->traits().reads_values >> input & 1U) != 0;
}

class Scheduler {
 public:
  Scheduler(const Graph& graph, ScheduleOptions options)
      : graph_(graph), options_(options), facts_(graph.values.size()) {}

  Schedule make() {
    cut();
    schedule_.must_fold.resize(graph_.nodes.size());
    for (const ValueId id : graph_.inputs) facts(id).held = options_.is_entry;
    for (const ValueId id : graph_.outputs) facts(id).held = facts(id).is_output = true;
    for (size_t stage = 0; stage < schedule_.stages.size(); ++stage) connect(stage);
    return std::move(schedule_);
  }

 private:
  static constexpr size_t kNever = SIZE_MAX;

  struct Facts {
    bool from_shapes = false;  // Follows from shapes and constants alone.
    bool held = false;         // Someone reads it after the run.
    bool is_output = false;
    size_t written_in = kNever;  // Stages.
    size_t last_read_in = kNever;
    size_t listed_in = kNever;
    size_t repeated_in = kNever;
    size_t keyed_in = kNever;
  };

  Facts& facts(ValueId id) { return facts_[static_cast<size_t>(id)]; }
  bool plannable(ValueId id) { return id == kNoValue || graph_.value(id).constant() || facts(id).from_shapes; }

  // A node whose shapes depend on data stands alone, so that new values cost a new plan for it only.
  void cut() {
    std::vector<StageSpec>& stages = schedule_.stages;
    bool open = false;
    for (size_t index = 0; index < graph_.nodes.size(); ++index) {
      const Node& node = graph_.nodes[index];
      bool alone = node.op->is_host();
      bool from_shapes = !node.op->is_host();
      for (size_t i = 0; i < node.inputs.size(); ++i) {
        alone |= reads_value(node, i) && !plannable(node.inputs[i]);
        from_shapes &= plannable(node.inputs[i]) || node.op->traits().reads_shapes_only;
      }
      if (alone || !open || index - stages.back().first_node == kMostNodesInStage) {
        stages.push_back({.first_node = index, .is_host = node.op->is_host()});
      }
      open = !alone;
      stages.back().end_node = index + 1;
      for (const ValueId id : node.inputs) {
        if (id != kNoValue) facts(id).last_read_in = stages.size() - 1;
      }
      for (const ValueId id : node.outputs) {
        facts(id).written_in = stages.size() - 1;
        facts(id).from_shapes = from_shapes;
      }
    }
  }

  void connect(size_t index) {
    StageSpec& stage = schedule_.stages[index];
    if (stage.is_host) {
      stage.inputs = graph_.nodes[stage.first_node].inputs;
      stage.outputs = graph_.nodes[stage.first_node].outputs;
      for (const ValueId id : stage.inputs) {
        if (id != kNoValue && std::exchange(facts(id).listed_in, index) == index) facts(id).repeated_in = index;
      }
    } else {
      find_borders(stage, index);
      find_keys(stage, index);
    }
    for (const ValueId id : stage.inputs) {
      const bool expires = id != kNoValue && !graph_.value(id).constant() && !options_.preserve_tensors &&
                           !facts(id).held && facts(id).last_read_in == index && facts(id).repeated_in != index;
      stage.ports.expiring_inputs.push_back(expires);
    }
    for (const ValueId id : stage.outputs) {
      stage.ports.movable_outputs.push_back(!options_.is_entry || !facts(id).is_output);
      stage.wanted_outputs.push_back(options_.preserve_tensors || facts(id).is_output ||
                                     facts(id).last_read_in != kNever);
    }
  }

  void find_borders(StageSpec& stage, size_t index) {
    for (size_t n = stage.first_node; n < stage.end_node; ++n) {
      for (const ValueId id : graph_.nodes[n].inputs) {
        if (id == kNoValue || graph_.value(id).constant() || facts(id).written_in == index) continue;
        if (std::exchange(facts(id).listed_in, index) != index) stage.inputs.push_back(id);
      }
      for (const ValueId id : graph_.nodes[n].outputs) {
        const bool read_later = facts(id).last_read_in != index && facts(id).last_read_in != kNever;
        if (read_later || facts(id).is_output || options_.preserve_tensors) stage.outputs.push_back(id);
      }
    }
  }

  // Walks back from each value that lowering reads, to the stage's inputs that it is computed from.
  void find_keys(StageSpec& stage, size_t index) {
    const auto keyed = [&](ValueId id) { return facts(id).keyed_in == index; };
    for (size_t n = stage.end_node; n-- > stage.first_node;) {
      const Node& node = graph_.nodes[n];
      const bool must_fold = std::ranges::any_of(node.outputs, keyed);
      schedule_.must_fold[n] = must_fold;
      for (size_t i = 0; i < node.inputs.size(); ++i) {
        const bool read = reads_value(node, i) || (must_fold && !node.op->traits().reads_shapes_only);
        if (read && node.inputs[i] != kNoValue) facts(node.inputs[i]).keyed_in = index;
      }
    }
    for (const ValueId id : stage.inputs) stage.keyed_by_value.push_back(keyed(id));
  }

  const Graph& graph_;
  ScheduleOptions options_;
  std::vector<Facts> facts_;
  Schedule schedule_;
};

}  // namespace

Schedule make_schedule(const Graph& graph, ScheduleOptions options) { return Scheduler(graph, options).make(); }

}  // namespace rp
