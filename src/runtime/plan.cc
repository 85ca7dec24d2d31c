#include "runtime/plan.h"

#include <algorithm>

#include "base/watch.h"
#include "runtime/weight_store.h"
#include "selection/kept.h"

namespace rp {
namespace {

// The store lays weights out in the order in which they were first asked for, which is that of the steps.
void announce_weights(std::span<const std::unique_ptr<Kernel>> kernels) {
  Bytes upcoming;
  for (auto kernel = kernels.rbegin(); kernel != kernels.rend(); ++kernel) {
    (*kernel)->precede(upcoming);
    const Bytes own = (*kernel)->awaited_weights();
    if (!own.empty()) upcoming = {own.data(), own.size() + WeightStore::bytes_after(own, upcoming)};
  }
}

}  // namespace

Status Plan::compile(const Graph& graph, const Backend& backend, const Ports& ports) {
  graph_ = &graph;
  RP_TRY(backend.optimize(program_));
  // Fusing leaves most of the list unused, and without exceptions shrink_to_fit() does nothing.
  std::vector<Instruction>& steps = program_.instructions;
  steps = std::vector(std::move_iterator(steps.begin()), std::move_iterator(steps.end()));
  for (const Instruction& instruction : program_.instructions) {
    Status status = create_within_limits(backend, instruction, kernels_.emplace_back());
    if (!status.ok()) return std::move(status).within(graph.describe_source(instruction.source));
    scratch_bytes_ = std::max(scratch_bytes_, kernels_.back()->scratch_bytes());
  }
  RP_TRY(check_interrupt());  // A kernel that was cut short may not have said so.
  announce_weights(kernels_);
  layout_ = lay_out_memory(program_, ports);
  add_bindings();
  std::exchange(layout_.homes, {});  // Frees them.
  return {};
}

void Plan::add_bindings() {
  using Space = MemoryLayout::Space;
  std::vector<bool> read(program_.operands.size());
  for (const Instruction& instruction : program_.instructions) {
    for (const Operand* input : instruction.inputs) {
      if (input != nullptr) read[static_cast<size_t>(input->root()->id)] = true;
    }
  }
  for (size_t i = 0; i < program_.inputs.size(); ++i) {
    if (read[static_cast<size_t>(program_.inputs[i]->id)]) read_inputs_.push_back(i);
  }
  for (Operand& operand : program_.operands) {
    const MemoryLayout::Home& home = layout_.homes[static_cast<size_t>(operand.root()->id)];
    if (home.space == Space::kNone) continue;
    auto& list = home.space == Space::kArena   ? arena_bindings_
                 : home.space == Space::kInput ? input_bindings_
                                               : output_bindings_;
    list.push_back({&operand, home.place, operand.offset});
  }
}

Status Plan::allocate(std::span<Slot* const> outputs, Workspace& workspace) const {
  for (size_t i = 0; i < outputs.size(); ++i) {
    RP_TRY(outputs[i]->allocate(program_.outputs[i]->type, program_.outputs[i]->shape));
  }
  return workspace.arena.reserve(layout_.arena_bytes + scratch_bytes_);
}

Status Plan::bind(std::span<Slot* const> inputs, std::span<Slot* const> outputs, Workspace& workspace) {
  for (const size_t input : read_inputs_) RP_TRY(inputs[input]->fetch());
  for (Slot* output : outputs) output->protect();  // A failed run may have left it with a variable's memory.
  for (const MemoryLayout::Overwrite& overwrite : layout_.overwrites) {
    Slot& input = *inputs[overwrite.input];
    RP_TRY(overwrite.output < 0 ? input.own() : outputs[static_cast<size_t>(overwrite.output)]->take(input));
  }
  RP_TRY(allocate(outputs, workspace));
  for (const Binding& b : input_bindings_) b.operand->data = inputs[b.place]->as<std::byte>() + b.offset;
  for (const Binding& b : output_bindings_) b.operand->data = outputs[b.place]->as<std::byte>() + b.offset;
  if (bound_arena_ != workspace.arena.data()) {
    bound_arena_ = workspace.arena.data();
    for (const Binding& b : arena_bindings_) b.operand->data = workspace.arena.data() + b.place + b.offset;
  }
  return {};
}

Status Plan::run(std::span<Slot* const> inputs, std::span<Slot* const> outputs, Workspace& workspace) {
  RP_TRY(bind(inputs, outputs, workspace));
  if (kKeepsGpu && device_plan_) {
    RP_TRY(device_plan_->run(inputs, outputs, workspace));
    if (workspace.observer != nullptr) workspace.observer->on_submission(program_);
    return {};
  }
  std::byte* scratch = workspace.arena.data() + layout_.arena_bytes;
  for (size_t step = 0; step < kernels_.size(); ++step) {
    Status status = kernels_[step]->run(workspace.pool, scratch);
    if (workspace.observer != nullptr) [[unlikely]] {
      workspace.observer->on_step(program_.instructions[step], kernels_[step]->name());
    }
    // Tasks may have been skipped, so no later step may look at the result.
    if (workspace.watch.poll()) [[unlikely]] {
      status = workspace.watch.failure();
    }
    if (!status.ok()) [[unlikely]] {
      return std::move(status).within(graph_->describe_source(program_.instructions[step].source));
    }
  }
  return {};
}

}  // namespace rp
