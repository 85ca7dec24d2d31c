// What each API's driver offers: buffers, pipelines and a queue, and nothing about operators. A device serves one
// thread at a time, whichever thread that is, and outlives all that it makes.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/status.h"
#include "gpu/shader.h"

namespace rp::gpu {

// From the least to the most wanted.
enum class DeviceKind : uint8_t { kSoftware, kIntegrated, kDiscrete };

struct DeviceInfo {
  std::string name;
  std::string driver;  // With its version.
  DeviceKind kind = DeviceKind::kIntegrated;
  uint64_t max_buffer_bytes = 0;
  uint64_t max_binding_bytes = 0;
  int64_t max_threads = 0;  // In a work group, as is the next.
  int64_t max_shared_bytes = 0;
  int64_t cores = 0;              // 0 where the driver doesn't tell.
  bool has_matrix_units = false;  // Subgroups of 32 threads multiply 16 x 16 halves into floats.
  bool rounds_halves = false;     // packHalf2x16 rounds to nearest even, and overflows to infinity.
  // Mesa's software rasteriser silently ends all loops of a thread after so many rounds in total.
  int64_t max_loop_rounds = INT64_MAX;
};

// The values that every API guarantees to be enough.
inline constexpr size_t kBindingAlignment = 256;
inline constexpr int64_t kMostGroupsAlongAxis = 65535;

class DeviceBuffer {
 public:
  virtual ~DeviceBuffer() = default;
};

// Host memory that the device copies from and to on its own.
class HostBuffer {
 public:
  virtual ~HostBuffer() = default;
  std::span<std::byte> memory;
};

class Pipeline {
 public:
  virtual ~Pipeline() = default;
  // Where the driver compiles in the background, this waits for it.
  virtual Status await(const Specialization& /*specialization*/) { return {}; }
  // What make_pipeline() can start from in another process. Empty if the driver has nothing to offer.
  virtual std::string binary() const = 0;
};

struct Binding {
  const DeviceBuffer* buffer = nullptr;
  size_t offset = 0;  // In a Dispatch, a multiple of kBindingAlignment.
  size_t bytes = 0;

  bool operator==(const Binding&) const = default;
};

struct Dispatch {
  // The first two are only read.
  enum Slot { kSource, kConstants, kTarget, kFault, kParameters, kSlotCount };

  const Pipeline* pipeline = nullptr;
  int32_t threads = 0;
  uint32_t groups[2] = {};
  Binding bindings[kSlotCount];
  bool waits = true;  // For the dispatches before it; otherwise it may overlap those since the last that waited.

  // Shaders ignore the few groups too many that this may start.
  void start_groups(int64_t count) {
    const int64_t rows = (count + kMostGroupsAlongAxis - 1) / kMostGroupsAlongAxis;
    groups[0] = static_cast<uint32_t>((count + rows - 1) / rows);
    groups[1] = static_cast<uint32_t>(rows);
  }
};

class CommandList {
 public:
  virtual ~CommandList() = default;
};

class Device {
 public:
  virtual ~Device() = default;

  // Brackets the calls that use the queue. They may nest.
  virtual Status enter() { return {}; }
  virtual void leave() {}
  // Fails if work that is queued now would not be in order with the application's.
  virtual Status check_caller() const { return {}; }

  virtual Status make_buffer(size_t bytes, std::unique_ptr<DeviceBuffer>& buffer) = 0;
  virtual Status make_host_buffer(size_t bytes, std::unique_ptr<HostBuffer>& buffer) = 0;
  // Points `buffer`, which is null or from an earlier call, at one of the application's. Leaves `bytes` as it is where
  // the API can't tell.
  virtual Status name_buffer(uint64_t handle, std::unique_ptr<DeviceBuffer>& buffer, uint64_t& bytes) = 0;
  // With a `binary`, it fails if the driver doesn't take that.
  virtual Status make_pipeline(const Specialization& specialization, std::string_view binary,
                               std::unique_ptr<Pipeline>& pipeline) = 0;
  // Whether several threads may be in make_pipeline() at once.
  virtual bool compiles_in_parallel() const { return true; }
  // The dispatches, with all that they name, outlive the list.
  virtual Status record(std::span<const Dispatch> dispatches, std::unique_ptr<CommandList>& list) = 0;

  // The queue. Commands take effect in order, and what they name must last until finish().
  virtual Status upload(HostBuffer& from, size_t offset, Binding to) = 0;
  virtual Status download(Binding from, HostBuffer& to, size_t offset) = 0;
  virtual Status copy(Binding from, Binding to) = 0;
  virtual Status dispatch(const Dispatch& dispatch) = 0;
  virtual Status enqueue(const CommandList& list) = 0;
  // Starts what is queued.
  virtual Status submit() = 0;
  // Also waits for it. Even after a failure, the device has done with the host's memory.
  virtual Status finish() = 0;
  // Whether the API keeps what queued commands use alive, so that nothing is lost by never calling finish().
  virtual bool may_run_ahead() const { return true; }

  // Runs the dispatches one after another on a finished queue, and gives the time of each.
  virtual Status measure(std::span<const Dispatch> dispatches, std::span<double> seconds) = 0;
};

// Device::enter() for a scope.
class Entered {
 public:
  explicit Entered(Device& device) : device_(device), status_(device.enter()), entered_(status_.ok()) {}
  Entered(const Entered&) = delete;
  Entered& operator=(const Entered&) = delete;
  ~Entered() {
    if (entered_) device_.leave();
  }

  Status take_status() { return std::move(status_); }

 private:
  Device& device_;
  Status status_;
  bool entered_;
};

// An application's device. OpenCL needs only the queue, and OpenGL ES takes the thread's current context.
struct ForeignDevice {
  void* instance = nullptr;
  void* physical_device = nullptr;
  void* device = nullptr;
  void* queue = nullptr;
  uint32_t queue_family = 0;
  bool has_matrix_features = false;  // The application has enabled all of vulkan::MatrixFeatures.
};

struct Driver {
  // Fails with the reason why the API is unavailable.
  Status (*list)(std::vector<DeviceInfo>& devices);
  // By position in that list.
  Status (*open)(size_t index, std::unique_ptr<Device>& device);
  Status (*adopt)(const ForeignDevice& foreign, DeviceInfo& info, std::unique_ptr<Device>& device);
};

// For a call into a driver that has failed.
inline Status call_failed(const char* function, int64_t result, bool out_of_memory) {
  if (out_of_memory) return error(Code::kOutOfMemory, "the GPU is out of memory in {}; use smaller inputs", function);
  return error(Code::kIoError, "{} failed with error {}; set the runner's options again to reopen the GPU", function,
               result);
}

inline Status compile_failed(const Specialization& specialization, std::string_view log) {
  constexpr size_t kMostShown = 1000;
  return unsupported("the driver can't compile the {} shader: {}", specialization.shader, log.substr(0, kMostShown));
}

}  // namespace rp::gpu
