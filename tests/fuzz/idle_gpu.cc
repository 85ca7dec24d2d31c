// Stands in for the Vulkan driver, so that the GPU back end's lowering and planning can be fuzzed at full speed. It
// compiles and computes nothing, and aborts at any command that a real device would not be bound to survive.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "gpu/drivers.h"

namespace rp::gpu {
namespace {

// A phone's, and a desktop's. Their memory is small, to keep a fuzzer fast.
DeviceInfo describe_idle(size_t index) {
  const bool large = index == 1;
  return {.name = "idle",
          .max_buffer_bytes = 16 << 20,
          .max_binding_bytes = large ? 16U << 20 : 1U << 20,
          .max_threads = large ? 1024 : 128,
          .max_shared_bytes = large ? 48 << 10 : 16 << 10,
          .cores = large ? 100 : 0,
          .has_matrix_units = large};
}

void insist(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "the GPU was given %s\n", what);
  std::abort();
}

struct IdleBuffer final : DeviceBuffer, HostBuffer {
  explicit IdleBuffer(size_t bytes) { memory = {static_cast<std::byte*>(std::calloc(bytes, 1)), bytes}; }
  ~IdleBuffer() override { std::free(memory.data()); }
};

struct IdlePipeline final : Pipeline {
  std::string binary() const override { return {}; }
};

struct IdleList final : CommandList {
  std::span<const Dispatch> dispatches;
};

std::byte* part_of(const HostBuffer& buffer, size_t offset, size_t bytes) {
  insist(offset <= buffer.memory.size() && bytes <= buffer.memory.size() - offset, "a range outside its buffer");
  return buffer.memory.data() + offset;
}

std::byte* part_of(const Binding& binding) {
  return part_of(*static_cast<const IdleBuffer*>(binding.buffer), binding.offset, binding.bytes);
}

class IdleDevice final : public Device {
 public:
  explicit IdleDevice(size_t index) : info_(describe_idle(index)) {}

  Status make_buffer(size_t bytes, std::unique_ptr<DeviceBuffer>& buffer) override {
    insist(bytes != 0 && bytes <= info_.max_buffer_bytes, "a buffer size out of range");
    buffer = std::make_unique<IdleBuffer>(bytes);
    return {};
  }
  Status make_host_buffer(size_t bytes, std::unique_ptr<HostBuffer>& buffer) override {
    if (bytes > 4 * info_.max_buffer_bytes) return call_failed("make_host_buffer", -1, true);
    buffer = std::make_unique<IdleBuffer>(bytes);
    return {};
  }
  Status name_buffer(uint64_t /*handle*/, std::unique_ptr<DeviceBuffer>& /*buffer*/, uint64_t& /*bytes*/) override {
    return unsupported("the idle GPU shares no buffers");
  }
  Status make_pipeline(const Specialization& wanted, std::string_view /*binary*/,
                       std::unique_ptr<Pipeline>& pipeline) override {
    const int64_t threads = wanted.values[Specialization::kThreads];
    insist(threads > 0 && threads <= info_.max_threads, "a work group size out of range");
    insist(int64_t{16} * wanted.values[Specialization::kSharedVectors] <= info_.max_shared_bytes,
           "a shader with too much shared memory");
    pipeline = std::make_unique<IdlePipeline>();
    return {};
  }
  bool compiles_in_parallel() const override { return false; }
  Status record(std::span<const Dispatch> dispatches, std::unique_ptr<CommandList>& list) override {
    auto recorded = std::make_unique<IdleList>();
    recorded->dispatches = dispatches;
    list = std::move(recorded);
    return {};
  }

  Status upload(HostBuffer& from, size_t offset, Binding to) override {
    std::memcpy(part_of(to), part_of(from, offset, to.bytes), to.bytes);
    return {};
  }
  Status download(Binding from, HostBuffer& to, size_t offset) override {
    std::memcpy(part_of(to, offset, from.bytes), part_of(from), from.bytes);
    return {};
  }
  Status copy(Binding from, Binding to) override {
    std::memcpy(part_of(to), part_of(from), to.bytes);  // AddressSanitizer reports an overlap.
    return {};
  }
  Status dispatch(const Dispatch& dispatch) override {
    insist(dispatch.pipeline->binary().empty(), "a pipeline of another device");
    for (const uint32_t groups : dispatch.groups) insist(groups <= kMostGroupsAlongAxis, "too many work groups");
    for (const Binding& binding : dispatch.bindings) {
      if (binding.buffer == nullptr) continue;
      part_of(binding);
      insist(binding.offset % kBindingAlignment == 0, "a misaligned binding");
      insist(binding.bytes != 0 && binding.bytes <= info_.max_binding_bytes, "a binding size out of range");
    }
    return {};
  }
  Status enqueue(const CommandList& list) override {
    for (const Dispatch& step : static_cast<const IdleList&>(list).dispatches) RP_TRY(dispatch(step));
    return {};
  }
  Status submit() override { return {}; }
  Status finish() override { return {}; }

  Status measure(std::span<const Dispatch> dispatches, std::span<double> seconds) override {
    for (const Dispatch& step : dispatches) RP_TRY(dispatch(step));
    // Arbitrary but repeatable, so that a tuner has something to choose by.
    std::ranges::transform(dispatches, seconds.begin(), [](const Dispatch& step) {
      return 1e-3 * (1 + (step.groups[0] + static_cast<uint32_t>(step.threads)) % 7);
    });
    return {};
  }

 private:
  DeviceInfo info_;
};

}  // namespace

Driver vulkan_driver() {
  const auto list = [](std::vector<DeviceInfo>& devices) {
    devices = {describe_idle(0), describe_idle(1)};
    return Status();
  };
  const auto open = [](size_t index, std::unique_ptr<Device>& device) {
    device = std::make_unique<IdleDevice>(index);
    return Status();
  };
  return {list, open, nullptr};
}

}  // namespace rp::gpu
