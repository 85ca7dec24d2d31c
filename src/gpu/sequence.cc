#include "gpu/sequence.h"

#include <cstring>

#include "base/integer.h"
#include "gpu/hazards.h"

namespace rp::gpu {
namespace {

constexpr size_t kParameterStride = round_up(sizeof(Parameters), kBindingAlignment);

// Whether a shader can reach the fault record is a matter of its file, not of its constants.
bool reaches_fault_record(const Launch& launch) {
  const std::string_view shader = launch.specialization.shader;
  return launch.can_fault || shader == "copy" || shader == "integer";
}

}  // namespace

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

Status Sequence::upload_parameters(std::span<const Launch> launches) {
  const size_t bytes = launches.size() * kParameterStride;
  RP_TRY(workshop_.memory.allocate(bytes, parameters_));
  return workshop_.queue.fill({parameters_.get(), 0, bytes}, [&](std::byte* to) {
    for (const Launch& launch : launches)
      std::memcpy(std::exchange(to, to + kParameterStride), &launch.parameters, sizeof(Parameters));
  });
}

Status Sequence::prepare(std::span<const Launch> launches, const SharedBuffer& arena) {
  arena_ = arena;
  if (launches.empty()) return {};
  std::vector<Specialization> specializations;
  for (const Launch& launch : launches) specializations.push_back(launch.specialization);
  Binding fault_record;
  RP_TRY(workshop_.queue.fault_record(fault_record));
  RP_TRY(upload_parameters(launches));
  const auto compile = [&] { return workshop_.pipelines.get(specializations, pipelines_); };
  RP_TRY(workshop_.memory.constants(launches, compile, constants_));
  RP_TRY(workshop_.queue.trim());

  Hazards hazards;
  for (size_t i = 0; i < launches.size(); ++i) {
    const Launch& launch = launches[i];
    Dispatch& dispatch = dispatches_.emplace_back(Dispatch{pipelines_[i].get(), launch.threads()});
    dispatch.start_groups(launch.groups);
    const Binding source{arena.get(), launch.source.begin, launch.source.bytes()};
    const Binding target{arena.get(), launch.target.begin, launch.target.bytes()};
    dispatch.waits =
        hazards.must_wait(source, {target, reaches_fault_record(launch) ? fault_record : Binding{}}) || i == 0;
    const Binding parameters{parameters_.get(), i * kParameterStride, sizeof(Parameters)};
    const Binding constants{constants_[i].buffer.get(), constants_[i].offset, launch.constants.bytes};
    std::ranges::copy(std::array{source, constants, target, fault_record, parameters}, dispatch.bindings);
    // What a launch doesn't use is still bound, to something that no one writes.
    std::ranges::replace_if(
        dispatch.bindings, [](const Binding& binding) { return binding.bytes == 0; }, parameters);
  }
  return {};
}

}  // namespace rp::gpu
