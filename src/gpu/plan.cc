#include "gpu/plan.h"

#include <algorithm>
#include <cstring>

#include "base/integer.h"
#include "gpu/kernels.h"
#include "primitives/elementwise.h"
#include "primitives/moving_copy.h"
#include "primitives/scalar_math.h"

namespace rp::gpu {
namespace {

constexpr size_t kParameterStride = round_up(sizeof(Parameters), kBindingAlignment);

// Finds the dispatches that must wait for earlier ones, by the ranges that they bind.
class Hazards {
 public:
  bool must_wait(const Launch& launch) {
    // Whether a shader can reach the fault record is a matter of its file, not of its constants.
    const std::string_view shader = launch.specialization.shader;
    const Range fault = launch.can_fault || shader == "copy" || shader == "integer" ? Arena::kFault : Range{};
    const bool waits = touches(written_, launch.source) || touches(written_, launch.target) ||
                       touches(read_, launch.target) || touches(written_, fault);
    if (waits) *this = {};
    read_.push_back(launch.source);
    written_.insert(written_.end(), {launch.target, fault});
    return waits;
  }

 private:
  static bool touches(const std::vector<Range>& ranges, const Range& range) {
    return std::ranges::any_of(ranges, [&](const Range& other) { return other.overlaps(range); });
  }

  std::vector<Range> read_;
  std::vector<Range> written_;
};

Status check_limits(const Launch& launch, const DeviceInfo& device) {
  constexpr uint64_t kMostAddressed = uint64_t{1} << 31;
  constexpr int64_t kSpareRounds = 1024;  // For the loops that loop_rounds leaves out.
  const uint64_t bytes = std::max({launch.source.bytes(), launch.target.bytes(), launch.constants.bytes});
  if (const uint64_t most = std::min(device.max_binding_bytes, kMostAddressed - 1); bytes > most) {
    return unsupported("it binds {} bytes at once, and the device allows {}", bytes, most);
  }
  if (launch.loop_rounds > device.max_loop_rounds - kSpareRounds) {
    return unsupported("it loops {} times, and the driver stops at {}", launch.loop_rounds, device.max_loop_rounds);
  }
  return {};
}

Status describe_fault(const Instruction& instruction, const Fault& fault) {
  if (const Elementwise* step = instruction.as<Elementwise>()) return undefined_result(step->expression);
  if (instruction.as<MovingCopy>() != nullptr) return MovingCopy::start_out_of_range(fault.value, fault.bound);
  return index_out_of_range(fault.value, fault.bound);
}

// Tensors stay on the device but for those that host instructions need, so the usual plan is one submission.
class GpuPlan final : public DevicePlan {
 public:
  GpuPlan(Workshop& workshop, Program& program, const Graph& graph)
      : workshop_(workshop), program_(program), graph_(graph) {}

  Status compile(const Backend& host) {
    Arena arena(program_, workshop_.target.reuse_memory);
    if (arena.bytes() > workshop_.target.device.max_binding_bytes) arena = Arena(program_, true);
    std::vector<Launch> launches;
    RP_TRY(cut_into_segments(arena, host, launches));
    RP_TRY(give_host_memory());
    if (launches.empty()) return {};
    RP_TRY(workshop_.memory.arena(arena.bytes(), arena_));
    RP_TRY(workshop_.memory.constants(launches, constants_));
    RP_TRY(upload_parameters(launches));
    RP_TRY(workshop_.pipelines.get(launches, pipelines_));
    for (Segment& segment : segments_) RP_TRY(record(segment, launches));
    return {};
  }

  Status run(std::span<Slot* const> inputs, std::span<Slot* const> outputs, ThreadPool& pool) override {
    for (size_t i = 0; i < inputs.size(); ++i) program_.inputs[i]->data = inputs[i]->data;
    for (size_t i = 0; i < outputs.size(); ++i) program_.outputs[i]->root()->data = outputs[i]->data;
    for (Operand* view : host_views_) view->data = view->base->as<std::byte>() + view->offset;
    for (Segment& segment : segments_) {
      if (segment.list) RP_TRY(submit(segment));
      for (const auto& [instruction, kernel] : segment.host_steps) {
        Status status = kernel->run(pool, scratch_.data());
        if (!status.ok()) return std::move(status).within(graph_.describe_source(instruction->source));
      }
    }
    workshop_.pipelines.save();
    return {};
  }

 private:
  // A submission, then what the host does with its results.
  struct Segment {
    size_t first_launch = 0;
    size_t end_launch = 0;
    Commands commands;
    std::unique_ptr<CommandList> list;
    size_t bytes_up = 0;
    size_t bytes_down = 0;
    std::vector<std::pair<const Instruction*, std::unique_ptr<Kernel>>> host_steps;
  };

  Status cut_into_segments(const Arena& arena, const Backend& host, std::vector<Launch>& launches) {
    // By root: whether it is yet to be copied to the device, or to the host.
    std::vector<bool> only_on_host(program_.operands.size());
    std::vector<bool> only_on_device(program_.operands.size());
    const auto id = [](const Operand* operand) { return static_cast<size_t>(operand->root()->id); };
    const auto fetch = [&](Operand* operand, bool to_host) {
      auto missing = (to_host ? only_on_device : only_on_host)[id(operand)];
      if (!missing || operand->root()->bytes() == 0) return;
      missing = false;
      Commands& commands = segments_.back().commands;
      Operand& root = *operand->root();
      (to_host ? commands.downloads : commands.uploads).push_back({&root.data, arena.offset(root), root.bytes()});
    };
    for (const Operand* input : program_.inputs) only_on_host[id(input)] = true;
    segments_.emplace_back();
    Target fp32_target = workshop_.target;
    fp32_target.half = false;
    for (const Instruction& instruction : program_.instructions) {
      const bool on_host = is_host_step(instruction) || find_obstacle(instruction) != nullptr;
      if (!on_host && !segments_.back().host_steps.empty()) segments_.push_back({launches.size(), launches.size()});
      for (Operand* input : instruction.inputs) {
        if (input != nullptr) fetch(input, on_host);
      }
      for (const Operand* output : instruction.outputs) (on_host ? only_on_host : only_on_device)[id(output)] = true;
      Segment& segment = segments_.back();
      if (on_host) {
        RP_TRY(host.create_kernel(instruction, segment.host_steps.emplace_back(&instruction, nullptr).second));
        continue;
      }
      const bool stays_fp32 = workshop_.fp32_operators.contains(graph_, instruction.source);
      lower(instruction, arena, stays_fp32 ? fp32_target : workshop_.target, launches);
      for (; segment.end_launch < launches.size(); ++segment.end_launch) {
        Status status = check_limits(launches[segment.end_launch], workshop_.target.device);
        if (!status.ok()) return std::move(status).within(graph_.describe_source(instruction.source));
      }
    }
    for (Operand* output : program_.outputs) fetch(output, true);
    return {};
  }

  Status give_host_memory() {
    std::vector<bool> provided(program_.operands.size());
    for (const Operand* output : program_.outputs) provided[static_cast<size_t>(output->root()->id)] = true;
    const auto give = [&](Operand* operand) -> Status {
      if (operand == nullptr || operand->constant()) return {};
      if (operand->base != nullptr) host_views_.push_back(operand);
      Operand& root = *operand->root();
      if (root.role == Operand::Role::kInput || provided[static_cast<size_t>(root.id)]) return {};
      provided[static_cast<size_t>(root.id)] = true;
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

  Status upload_parameters(std::vector<Launch>& launches) {
    Buffer blocks;
    RP_TRY(blocks.reserve(launches.size() * kParameterStride));
    std::memset(blocks.data(), 0, launches.size() * kParameterStride);
    for (size_t i = 0; i < launches.size(); ++i) {
      const ptrdiff_t position = launches[i].instruction - program_.instructions.data();
      launches[i].parameters.sizes[Parameters::kFaultMark] = static_cast<int32_t>(position + 1);
      std::memcpy(blocks.data() + i * kParameterStride, &launches[i].parameters, sizeof(Parameters));
    }
    return workshop_.memory.allocate(launches.size() * kParameterStride, blocks.data(), parameters_);
  }

  Dispatch dispatch_of(const Launch& launch, size_t position) const {
    Dispatch dispatch;
    dispatch.pipeline = pipelines_[position].get();
    dispatch.threads = launch.threads();
    // Shaders ignore the few groups too many that this may start.
    const int64_t rows = ceil_div(launch.groups, kMostGroupsAlongAxis);
    dispatch.groups[0] = static_cast<uint32_t>(ceil_div(launch.groups, rows));
    dispatch.groups[1] = static_cast<uint32_t>(rows);
    // What a launch doesn't use is still bound, to something that no one writes.
    std::ranges::fill(dispatch.bindings, Binding{parameters_.get(), position * kParameterStride, sizeof(Parameters)});
    const auto bind = [&](Dispatch::Slot slot, const SharedBuffer& buffer, Range range) {
      if (range.bytes() != 0) dispatch.bindings[slot] = {buffer.get(), range.begin, range.bytes()};
    };
    const auto& [buffer, offset] = constants_[position];
    bind(Dispatch::kSource, arena_, launch.source);
    bind(Dispatch::kConstants, buffer, {offset, offset + launch.constants.bytes});
    bind(Dispatch::kTarget, arena_, launch.target);
    bind(Dispatch::kFault, arena_, Arena::kFault);
    return dispatch;
  }

  Status record(Segment& segment, std::span<const Launch> launches) {
    if (segment.first_launch == segment.end_launch) return {};
    Commands& commands = segment.commands;
    commands.arena = arena_.get();
    segment.bytes_up = total_bytes(commands.uploads);
    segment.bytes_down = total_bytes(commands.downloads);
    Hazards hazards;
    bool can_fault = false;
    for (size_t i = segment.first_launch; i < segment.end_launch; ++i) {
      commands.dispatches.push_back(dispatch_of(launches[i], i));
      commands.dispatches.back().waits = hazards.must_wait(launches[i]);
      can_fault |= launches[i].can_fault;
    }
    if (can_fault) {
      for (auto* list : {&commands.uploads, &commands.downloads}) list->push_back({&fault_address_, 0, sizeof(Fault)});
    }
    return workshop_.device.device->record(commands, segment.list);
  }

  Status submit(const Segment& segment) {
    fault_ = {};
    RP_TRY(segment.list->run());
    DeviceCounters& counters = workshop_.counters;
    ++counters.submissions;
    counters.dispatches += segment.commands.dispatches.size();
    counters.bytes_to_device += segment.bytes_up;
    counters.bytes_to_host += segment.bytes_down;
    if (fault_.mark == 0) return {};
    const Instruction& instruction =
        program_.instructions[std::min<size_t>(fault_.mark, program_.instructions.size()) - 1];
    return describe_fault(instruction, fault_).within(graph_.describe_source(instruction.source));
  }

  Workshop& workshop_;
  Program& program_;
  const Graph& graph_;
  SharedBuffer arena_;
  SharedBuffer parameters_;
  std::vector<DeviceMemory::Place> constants_;  // By launch, as are the pipelines.
  std::vector<std::shared_ptr<const Pipeline>> pipelines_;
  std::deque<Segment> segments_;
  std::vector<Buffer> host_memory_;
  std::vector<Operand*> host_views_;
  Buffer scratch_;
  Fault fault_;
  void* const fault_address_ = &fault_;
};

}  // namespace

Status make_plan(Workshop& workshop, Program& program, const Graph& graph, const Backend& host,
                 std::unique_ptr<DevicePlan>& plan) {
  auto made = std::make_unique<GpuPlan>(workshop, program, graph);
  RP_TRY(made->compile(host));
  plan = std::move(made);
  return {};
}

}  // namespace rp::gpu
