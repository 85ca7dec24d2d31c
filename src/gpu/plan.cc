#include "gpu/plan.h"

#include <algorithm>

#include "gpu/kernels.h"
#include "gpu/sequence.h"
#include "gpu/tuner.h"
#include "primitives/elementwise.h"
#include "primitives/moving_copy.h"
#include "primitives/scalar_math.h"
#include "runtime/plan.h"

namespace rp::gpu {
namespace {

bool runs_on_host(const Instruction& instruction) {
  return is_host_step(instruction) || find_obstacle(instruction) != nullptr;
}

size_t root_id(const Operand* operand) { return static_cast<size_t>(operand->root()->id); }

Status describe_fault(const Instruction& instruction, const Fault& fault) {
  if (const Elementwise* step = instruction.as<Elementwise>()) return undefined_result(step->expression);
  if (instruction.as<MovingCopy>() != nullptr) return MovingCopy::start_out_of_range(fault.value, fault.bound);
  return index_out_of_range(fault.value, fault.bound);
}

// Tensors stay on the device but for those that host instructions need, so the usual plan is one command list.
class GpuPlan final : public DevicePlan, private Suspect {
 public:
  GpuPlan(Workshop& workshop, Program& program, const Graph& graph)
      : workshop_(workshop), program_(program), graph_(graph), first_mark_(workshop.marks_given % INT32_MAX + 1) {
    workshop.marks_given += static_cast<uint32_t>(program.instructions.size());
  }
  ~GpuPlan() override { workshop_.queue.settle(); }

  Status compile(const Backend& host) {
    Arena arena(program_, workshop_.target.reuse_memory);
    if (arena.bytes() > workshop_.target.device.max_binding_bytes) arena = Arena(program_, true);
    RP_TRY(cut_into_segments(arena, host));
    RP_TRY(give_host_memory());
    if (steps_.empty()) return {};
    RP_TRY(workshop_.memory.arena(arena.bytes(), arena_));
    const auto lower_step = [&](const Instruction& step, const Tiling& tiling, std::vector<Launch>& launches) {
      Target target = workshop_.target;
      target.half = target.half && !workshop_.fp32_operators.contains(graph_, step.source);
      lower(step, arena, target, tiling, launches);
    };
    const Tunable tunable{steps_, lower_step, arena_};
    std::vector<Tiling> tilings(steps_.size());
    if (workshop_.target.tunes) RP_TRY(tune(workshop_, tunable, tilings));
    std::vector<Launch> launches;
    RP_TRY(lower_steps(tunable, tilings, launches));
    RP_TRY(sequence_.prepare(launches, arena_));
    if (workshop_.target.tunes) workshop_.pipelines.drop_unused();
    for (Segment& segment : segments_) {
      if (!dispatches_of(segment).empty())
        RP_TRY(workshop_.device.device->record(dispatches_of(segment), segment.list));
    }
    return {};
  }

  Status run(std::span<Slot* const> inputs, std::span<Slot* const> outputs, Workspace& workspace) override {
    for (const size_t input : host_inputs_) RP_TRY(inputs[input]->fetch());
    for (size_t i = 0; i < inputs.size(); ++i) program_.inputs[i]->data = inputs[i]->data;
    for (size_t i = 0; i < outputs.size(); ++i) program_.outputs[i]->root()->data = outputs[i]->data;
    for (Operand* view : host_views_) view->data = view->base->as<std::byte>() + view->offset;
    if (arena_) RP_TRY(workshop_.residents.vacate_arenas());
    for (const auto& [input, offset] : device_inputs_) {
      const bool lasts = input < lasting_inputs.size() && lasting_inputs[input];
      RP_TRY(workshop_.residents.place(*inputs[input], {arena_.get(), offset, inputs[input]->bytes()}, lasts));
    }
    for (const Segment& segment : segments_) RP_TRY(run(segment, workspace));
    for (const auto& [output, offset] : device_outputs_)
      workshop_.residents.leave_in_arena(*outputs[output], arena_, offset);
    return {};
  }

 private:
  struct Transfer {
    const Operand* root;
    size_t offset;
  };
  struct Port {
    size_t position;
    size_t offset;
  };
  // What a profile says of a dispatch.
  struct Label {
    const Instruction* instruction;
    const char* shader;
  };

  // Dispatches, then what the host does with their results.
  struct Segment {
    std::vector<Transfer> uploads;
    size_t end_step = 0;
    size_t first_launch = 0;
    size_t end_launch = 0;
    bool can_fault = false;
    std::unique_ptr<CommandList> list;
    std::vector<Transfer> downloads;
    std::vector<std::pair<const Instruction*, std::unique_ptr<Kernel>>> host_steps;
  };

  Status cut_into_segments(const Arena& arena, const Backend& host) {
    // By root: whether it is yet to be copied to the device, or to the host.
    std::vector<bool> only_on_host(program_.operands.size());
    std::vector<bool> only_on_device(program_.operands.size());
    for (const Operand* input : program_.inputs) only_on_host[root_id(input)] = only_on_device[root_id(input)] = true;
    const auto fetch = [&](const Operand& root, bool to_host) {
      auto missing = (to_host ? only_on_device : only_on_host)[root_id(&root)];
      if (!missing || root.bytes() == 0) return;
      missing = false;
      const auto input = static_cast<size_t>(std::ranges::find(program_.inputs, &root) - program_.inputs.begin());
      if (input == program_.inputs.size()) {
        (to_host ? segments_.back().downloads : segments_.back().uploads).push_back({&root, arena.offset(root)});
      } else if (to_host) {
        host_inputs_.push_back(input);
      } else {
        device_inputs_.push_back({input, arena.offset(root)});
      }
    };
    segments_.emplace_back();
    for (const Instruction& instruction : program_.instructions) {
      const bool on_host = runs_on_host(instruction);
      if (!on_host && !segments_.back().host_steps.empty()) segments_.emplace_back();
      for (const Operand* input : instruction.inputs) {
        if (input != nullptr) fetch(*input->root(), on_host);
      }
      for (const Operand* output : instruction.outputs)
        (on_host ? only_on_host : only_on_device)[root_id(output)] = true;
      Segment& segment = segments_.back();
      if (on_host) {
        RP_TRY(create_within_limits(host, instruction, segment.host_steps.emplace_back(&instruction, nullptr).second));
      } else {
        steps_.push_back(&instruction);
      }
      segment.end_step = steps_.size();
    }
    for (size_t i = 0; i < program_.outputs.size(); ++i) {
      const Operand& root = *program_.outputs[i]->root();
      if (only_on_device[root_id(&root)] && root.bytes() != 0) device_outputs_.push_back({i, arena.offset(root)});
    }
    return {};
  }

  Status give_host_memory() {
    std::vector<bool> provided(program_.operands.size());
    for (const Operand* output : program_.outputs) provided[root_id(output)] = true;
    const auto give = [&](Operand* operand) -> Status {
      if (operand == nullptr || operand->constant()) return {};
      if (operand->base != nullptr) host_views_.push_back(operand);
      Operand& root = *operand->root();
      if (root.role == Operand::Role::kInput || provided[root_id(&root)]) return {};
      provided[root_id(&root)] = true;
      RP_TRY(host_memory_.emplace_back().reserve(root.bytes()));
      root.data = host_memory_.back().data();
      return {};
    };
    for (const Segment& segment : segments_) {
      for (const auto& [instruction, kernel] : segment.host_steps) {
        for (Operand* operand : instruction->inputs) RP_TRY(give(operand));
        for (Operand* operand : instruction->outputs) RP_TRY(give(operand));
        RP_TRY(scratch_.reserve(kernel->scratch_bytes()));
      }
    }
    return {};
  }

  Status lower_steps(const Tunable& tunable, std::span<const Tiling> tilings, std::vector<Launch>& launches) {
    size_t step = 0;
    for (Segment& segment : segments_) {
      segment.first_launch = launches.size();
      for (; step < segment.end_step; ++step) {
        const Instruction& instruction = *steps_[step];
        tunable.lower(instruction, tilings[step], launches);
        for (Launch& launch : std::span(launches).subspan(labels_.size())) {
          Status status = check_limits(launch, workshop_.target.device);
          if (!status.ok()) return std::move(status).within(graph_.describe_source(instruction.source));
          launch.parameters.sizes[Parameters::kFaultMark] = static_cast<int32_t>(first_mark_ + step);
          segment.can_fault |= launch.can_fault;
          labels_.push_back({&instruction, launch.specialization.shader.data()});
        }
      }
      segment.end_launch = launches.size();
    }
    return {};
  }

  std::span<const Dispatch> dispatches_of(const Segment& segment) const {
    return sequence_.dispatches().subspan(segment.first_launch, segment.end_launch - segment.first_launch);
  }

  Status run(const Segment& segment, Workspace& workspace) {
    Queue& queue = workshop_.queue;
    for (const auto& [root, offset] : segment.uploads)
      RP_TRY(queue.upload(root->data, {arena_.get(), offset, root->bytes()}));
    const Suspect* suspect = segment.can_fault ? this : nullptr;
    if (segment.list) {
      RP_TRY(workspace.observer != nullptr ? run_observed(segment, suspect, *workspace.observer)
                                           : queue.enqueue(*segment.list, dispatches_of(segment).size(), suspect));
    }
    for (const auto& [root, offset] : segment.downloads)
      RP_TRY(queue.download({arena_.get(), offset, root->bytes()}, root->data));
    if (!segment.downloads.empty()) RP_TRY(queue.finish());
    for (const auto& [instruction, kernel] : segment.host_steps) {
      Status status = kernel->run(workspace.pool, scratch_.data());
      if (workspace.watch.poll()) status = workspace.watch.failure();
      if (!status.ok()) return std::move(status).within(graph_.describe_source(instruction->source));
    }
    return {};
  }

  Status run_observed(const Segment& segment, const Suspect* suspect, StepObserver& observer) {
    std::vector<double> seconds(dispatches_of(segment).size());
    RP_TRY(workshop_.queue.measure(dispatches_of(segment), suspect, seconds));
    const Label* labels = &labels_[segment.first_launch];
    for (size_t i = 0; i < seconds.size();) {
      const auto [instruction, shader] = labels[i];
      double total = 0;
      while (i < seconds.size() && labels[i].instruction == instruction) total += seconds[i++];
      observer.on_device_step(*instruction, shader, total);
    }
    return {};
  }

  Status explain(const Fault& fault) const override {
    const uint32_t step = fault.mark - first_mark_;
    if (step >= steps_.size()) return {};
    return describe_fault(*steps_[step], fault).within(graph_.describe_source(steps_[step]->source));
  }

  Workshop& workshop_;
  Program& program_;
  const Graph& graph_;
  uint32_t first_mark_;
  std::vector<const Instruction*> steps_;  // Those that run on the device.
  SharedBuffer arena_;
  Sequence sequence_{workshop_};
  std::vector<Label> labels_;  // By dispatch.
  std::deque<Segment> segments_;
  std::vector<size_t> host_inputs_;
  std::vector<Port> device_inputs_;
  std::vector<Port> device_outputs_;
  std::vector<Buffer> host_memory_;
  std::vector<Operand*> host_views_;
  Buffer scratch_;
};

}  // namespace

Status make_plan(Workshop& workshop, Program& program, const Graph& graph, const Backend& host,
                 std::unique_ptr<DevicePlan>& plan) {
  Entered entered(*workshop.device.device);
  RP_TRY(entered.take_status());
  auto made = std::make_unique<GpuPlan>(workshop, program, graph);
  RP_TRY(made->compile(host));
  plan = std::move(made);
  return {};
}

}  // namespace rp::gpu
