#include <algorithm>
#include <cstring>
#include <unordered_map>

#include "graph/lowering.h"
#include "primitives/copy.h"
#include "runtime/stage.h"

namespace rp {
namespace {

// Enough for an app that turns between several input sizes. A plan is small: packed weights and the arena are shared.
constexpr size_t kKeptPlans = 16;

// An output is written straight into its slot, so it must be the only claim to a whole computed operand.
void add_output(Program& program, Operand* result, std::vector<bool>& claimed) {
  Operand* root = result->root();
  claimed.resize(program.operands.size());
  if (root->role != Operand::Role::kComputed || root->bytes() != result->bytes() ||
      claimed[static_cast<size_t>(root->id)]) {
    result = duplicate(program, result);
  } else {
    claimed[static_cast<size_t>(root->id)] = true;
  }
  program.outputs.push_back(result);
}

class PlannedStage final : public Stage {
 public:
  explicit PlannedStage(Setup setup) : setup_(std::move(setup)) {
    for (size_t i = 0; i < setup_.inputs.size(); ++i) {
      if (setup_.spec.keyed_by_value[i]) keys_.push_back(setup_.inputs[i]);
    }
  }

  Status prepare(bool& done) override {
    done = keys_.empty();
    if (!done) return {};
    RP_TRY(select_plan());
    return plans_[0]->plan.allocate(setup_.outputs, setup_.context.workspace);
  }

  Status run() override {
    RP_TRY(select_plan());
    RP_TRY(plans_[0]->plan.run(setup_.inputs, setup_.outputs, setup_.context.workspace));
    return setup_.context.preserve_tensors ? Slot::fetch(setup_.outputs) : Status();
  }

  void drop_plans() override { plans_.clear(); }

 private:
  struct Entry {
    Plan plan;
    std::vector<const Tensor*> key;  // For each input, what the plan was made for; a constant if keyed by value.
  };

  bool fits(const Entry& entry) const {
    for (size_t i = 0; i < entry.key.size(); ++i) {
      const Tensor& planned = *entry.key[i];
      const Slot& present = *setup_.inputs[i];
      if (planned.shape != present.shape || planned.type != present.type) return false;
      if (setup_.spec.keyed_by_value[i] && std::memcmp(planned.data, present.data, present.bytes()) != 0) return false;
    }
    return true;
  }

  // Brings the plan for the present inputs to the front.
  Status select_plan() {
    for (Slot* key : keys_) RP_TRY(key->fetch());
    auto found = std::ranges::find_if(plans_, [&](const auto& entry) { return fits(*entry); });
    if (found == plans_.end()) [[unlikely]] {
      std::unique_ptr<Entry> entry;
      if (setup_.context.placer.accelerator() != nullptr) RP_TRY(plan_on_device(entry));
      if (!entry) {
        entry = std::make_unique<Entry>();
        RP_TRY(lower(*entry));
        RP_TRY(entry->plan.compile(setup_.graph, *setup_.context.backend, setup_.spec.ports));
      }
      if (PlanObserver* observer = setup_.context.workspace.plan_observer)
        observer->on_planned(setup_.graph, entry->plan.program());
      if (plans_.size() == kKeptPlans) plans_.pop_back();
      plans_.push_back(std::move(entry));
      found = plans_.end() - 1;
    }
    for (; found != plans_.begin(); --found) found->swap(found[-1]);
    return {};
  }

  // Leaves `planned` null where the stage is to run on the CPU.
  Status plan_on_device(std::unique_ptr<Entry>& planned) const {
    Context& context = setup_.context;
    auto entry = std::make_unique<Entry>();
    std::unique_ptr<DevicePlan> plan;
    RP_TRY(lower(*entry));
    RP_TRY(context.placer.place(entry->plan.program(), setup_.graph, setup_.spec, *context.backend, plan));
    if (!plan) return {};
    // A loop's invariants. Its counters are among them, but are changed in place, and are small.
    constexpr size_t kMostCounterBytes = 8;
    for (size_t i = 0; i < setup_.inputs.size(); ++i) {
      plan->lasting_inputs.push_back(!setup_.is_entry && !setup_.spec.ports.expiring_inputs[i] &&
                                     setup_.inputs[i]->bytes() > kMostCounterBytes);
    }
    entry->plan.adopt(std::move(plan));
    planned = std::move(entry);
    return {};
  }

  Status lower(Entry& entry) const {
    const StageSpec& spec = setup_.spec;
    Program& program = entry.plan.program();
    Lowering lowering(program, setup_.graph);
    std::unordered_map<ValueId, Operand*> operands;
    for (size_t i = 0; i < spec.inputs.size(); ++i) {
      const Slot& slot = *setup_.inputs[i];
      Operand* operand = lowering.input(slot.type, slot.shape);
      if (spec.keyed_by_value[i]) operand = lowering.constant(slot.type, slot.shape, slot.data);
      entry.key.push_back(operands[spec.inputs[i]] = operand);
    }
    RP_TRY(lowering.take_status());

    for (size_t index = spec.first_node; index < spec.end_node; ++index) {
      const Node& node = setup_.graph.nodes[index];
      RP_TRY(check_interrupt());
      std::vector<Operand*> inputs;
      for (const ValueId id : node.inputs) {
        Operand*& operand = operands[id];
        if (operand == nullptr && id != kNoValue) operand = lowering.model_constant(setup_.graph.value(id));
        inputs.push_back(operand);
      }
      lowering.set_fold_limit(setup_.schedule.must_fold[index] ? SIZE_MAX : Builder::kDefaultFoldLimit);
      RP_TRY(lowering.lower(node, std::move(inputs)));
      for (size_t i = 0; i < node.outputs.size(); ++i) operands[node.outputs[i]] = lowering.outputs()[i];
    }

    std::vector<bool> claimed;
    for (const ValueId id : spec.outputs) add_output(program, operands[id], claimed);
    if (PlanObserver* observer = setup_.context.workspace.plan_observer)
      observer->on_lowered(setup_.graph, spec, program);
    return {};
  }

  Setup setup_;
  std::vector<Slot*> keys_;                    // The inputs whose values a plan depends on.
  std::vector<std::unique_ptr<Entry>> plans_;  // The most recently used first.
};

}  // namespace

std::unique_ptr<Stage> make_planned_stage(Stage::Setup setup) {
  return std::make_unique<PlannedStage>(std::move(setup));
}

}  // namespace rp
