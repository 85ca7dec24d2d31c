#include "gpu/gpu_backend.h"

#include <algorithm>

#include "gpu/kernels.h"
#include "gpu/plan.h"
#include "gpu/schedule.h"
#include "passes/program_passes.h"

namespace rp::gpu {
namespace {

bool has_shader(const Instruction& instruction) {
  return !is_host_step(instruction) && find_obstacle(instruction) == nullptr;
}

// An epilogue can round its input to a quantised type, but to no other.
bool fuses(const Instruction& instruction) {
  const TensorType& result = instruction.outputs[0]->type;
  return has_shader(instruction) && (instruction.primitive->kind() == PrimitiveKind::kElementwise ||
                                     result.data == DataType::kFloat32 || result.quantized());
}

// Whether each of its float32 operands may be float16 instead, whatever the others are.
bool mixes_float_types(const Instruction& instruction) {
  using enum PrimitiveKind;
  const PrimitiveKind kind = instruction.primitive->kind();
  return has_shader(instruction) && kind != kFft && kind != kScatter && kind != kMovingCopy;
}

// A network's whole signal passes through such tensors, and the next layer has too few terms to average out their
// rounding. As halves, they put MediaPipe's pose mask off by 18% of its range instead of 2%.
bool is_narrow_image(const Operand& tensor) { return tensor.rank() == 4 && tensor.shape[3] < 64; }

class GpuBackend final : public Accelerator {
 public:
  GpuBackend(OpenDevice device, const Target& target, const Settings& settings)
      : workshop_(std::move(device), target, settings.cache_folder) {
    workshop_.fp32_operators = settings.fp32_operators;
  }

  const char* name() const override { return api_name(workshop_.device.api); }

  DeviceCounters counters() const override {
    DeviceCounters counters = workshop_.counters;
    counters.device_bytes = workshop_.memory.bytes_held();
    return counters;
  }

  bool is_foreign() const override { return workshop_.device.foreign; }

  Status optimize(Program& program, const Graph& graph) const override {
    const auto stays_fp32 = [&](const Instruction& step) {
      return workshop_.fp32_operators.contains(graph, step.source);
    };
    std::vector<const Operand*> fp32 = operands_of(program, stays_fp32);  // Before fusion hides their sources.
    const auto fusable = [](const Instruction& instruction) { return fuses(instruction); };
    RP_TRY(unroll_recurrences(program));
    RP_TRY(expand_block_weights(program, !workshop_.target.half));
    if (!workshop_.target.half) RP_TRY(round_dynamic_inputs(program));
    RP_TRY(split_transposed_convolutions(program));
    absorb_padding(program);
    RP_TRY(normalize_windows(program));
    fuse_elementwise(program, fusable);
    RP_TRY(fuse_epilogues(program, fusable));
    remove_dead_instructions(program);
    for (const Instruction& step : program.instructions) {
      if (is_narrow_image(*step.outputs[0])) fp32.push_back(step.outputs[0]);
    }
    if (workshop_.target.half)
      store_as_halves(
          program, [&](const Instruction& step) { return mixes_float_types(step) && !stays_fp32(step); }, fp32);
    reserve_scratch(program);
    fuse_into_products(program, workshop_.target.tunes, stays_fp32);
    RP_TRY(split_long_reductions(program, workshop_.target));
    // Steps on the host might end up apart, each with a wait of its own.
    if (!workshop_.target.reuse_memory && std::ranges::all_of(program.instructions, has_shader))
      interleave_branches(program);
    return {};
  }

  const char* obstacle(const Instruction& instruction) const override { return find_obstacle(instruction); }

  Status compile(Program& program, const Graph& graph, const Backend& host,
                 std::unique_ptr<DevicePlan>& plan) override {
    return make_plan(workshop_, program, graph, host, plan);
  }

  // A run from pinned memory has to be waited for, which the application's device is spared.
  PinnedMemory pin(size_t bytes) override {
    struct Owner {
      std::shared_ptr<Device> device;
      std::shared_ptr<HostBuffer> buffer;
    };
    auto owner = std::make_shared<Owner>(Owner{workshop_.device.device});
    if (is_foreign() || !workshop_.queue.pin(bytes, owner->buffer).ok()) return {};
    return {owner->buffer->memory, owner};
  }

  Status run(bool waits, FunctionRef<Status()> work) override {
    Queue& queue = workshop_.queue;
    Entered entered(*workshop_.device.device);
    RP_TRY(entered.take_status());
    RP_TRY(workshop_.device.device->check_caller());
    queue.set_inputs_steady(waits);
    Status status = work();
    if (Status vacated = workshop_.residents.vacate_foreign_buffers(); status.ok()) status = std::move(vacated);
    if (status.ok()) status = queue.submit();
    if (!status.ok() || (waits && queue.must_finish())) {
      // A fault comes first, as the likely cause of whatever else went wrong.
      if (Status finished = queue.finish(); !finished.ok()) status = std::move(finished);
    }
    workshop_.pipelines.save();
    if (!std::exchange(has_run_, true)) watch_for_exit();
    return status;
  }

  Status attach(Slot& slot, const ForeignBuffer& buffer) override { return workshop_.residents.attach(slot, buffer); }
  Status deliver(Slot& slot, const ForeignBuffer& buffer) override { return workshop_.residents.deliver(slot, buffer); }
  Status check_faults() override { return workshop_.queue.may_have_fault() ? workshop_.queue.finish() : Status(); }

  Status finish() override {
    Entered entered(*workshop_.device.device);
    RP_TRY(entered.take_status());
    Status in_order = workshop_.device.device->check_caller();
    RP_TRY(workshop_.queue.finish());
    return in_order;
  }

 private:
  Workshop workshop_;
  bool has_run_ = false;
};

}  // namespace

std::unique_ptr<Accelerator> make_accelerator(OpenDevice device, const Settings& settings) {
  // Timing a software device would take minutes.
  const bool tunes = settings.bake_sizes && (device.info.kind != DeviceKind::kSoftware || settings.fixed_rank);
  const Target target{device.info,           settings.half, settings.bake_sizes,
                      settings.reuse_memory, tunes,         settings.fixed_rank};
  watch_for_exit();
  return std::make_unique<GpuBackend>(std::move(device), target, settings);
}

}  // namespace rp::gpu
