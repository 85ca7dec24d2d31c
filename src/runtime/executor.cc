#include "runtime/executor.h"

#include <algorithm>

#include "selection/kept.h"

namespace rp {

Executor::Executor(Context& context, size_t graph, bool is_entry)
    : graph_(context.module->graphs[graph]),
      watch_(context.workspace.watch),
      schedule_(
          make_schedule(graph_, {.is_entry = is_entry, .preserve_tensors = is_entry && context.preserve_tensors})),
      slots_(graph_.values.size()),
      inputs_(slots_of(graph_.inputs)),
      outputs_(slots_of(graph_.outputs)) {
  for (const StageSpec& spec : schedule_.stages) {
    Stage::Setup setup{context, graph_, schedule_, spec, slots_of(spec.inputs), slots_of(spec.outputs), is_entry};
    stages_.push_back(kKeeps<Part::kHostSteps> && spec.is_host ? make_host_stage(std::move(setup))
                                                               : make_planned_stage(std::move(setup)));
  }
}

std::vector<Slot*> Executor::slots_of(const std::vector<ValueId>& ids) {
  std::vector<Slot*> slots;
  for (const ValueId id : ids) {
    if (id != kNoValue && find_slot(id) == nullptr) {
      auto slot = std::make_unique<Slot>();
      slot->borrow(graph_.value(id));  // A constant's data, or else the declared type and shape.
      slots_[static_cast<size_t>(id)] = std::move(slot);
    }
    slots.push_back(id == kNoValue ? nullptr : find_slot(id));
  }
  return slots;
}

Status Executor::prepare() {
  std::vector<bool> awaits_run(graph_.values.size());
  const auto awaits = [&](ValueId id) { return id != kNoValue && awaits_run[static_cast<size_t>(id)]; };
  for (size_t index = 0; index < stages_.size(); ++index) {
    const StageSpec& spec = schedule_.stages[index];
    RP_TRY(check_interrupt());
    bool done = false;
    if (std::ranges::none_of(spec.inputs, awaits)) RP_TRY(stages_[index]->prepare(done));
    for (const ValueId id : spec.outputs) awaits_run[static_cast<size_t>(id)] = !done;
  }
  return {};
}

void Executor::drop_plans() {
  for (const std::unique_ptr<Stage>& stage : stages_) stage->drop_plans();
}

void Executor::release_memory() {
  std::vector<bool> is_port(slots_.size());
  for (const ValueId id : graph_.inputs) is_port[static_cast<size_t>(id)] = true;
  for (const ValueId id : graph_.outputs) is_port[static_cast<size_t>(id)] = true;
  for (size_t id = 0; id < slots_.size(); ++id) {
    if (slots_[id] && !is_port[id]) slots_[id]->release();
  }
  for (const std::unique_ptr<Stage>& stage : stages_) stage->release_memory();
}

Status Executor::run() {
  for (const std::unique_ptr<Stage>& stage : stages_) RP_TRY(stage->run());
  return watch_.poll() ? watch_.failure() : Status();
}

}  // namespace rp
