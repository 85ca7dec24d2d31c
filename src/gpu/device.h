// What each API's driver offers: buffers, pipelines and command lists, and nothing about operators. A device serves
// one thread at a time, whichever thread that is, and outlives all that it makes.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "base/mapped_file.h"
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
  int64_t max_threads = 0;  // In a work group.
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

class Pipeline {
 public:
  virtual ~Pipeline() = default;
  // What make_pipeline() can start from in another process. Empty if the driver has nothing to offer.
  virtual std::string binary() const = 0;
};

struct Binding {
  const DeviceBuffer* buffer = nullptr;
  size_t offset = 0;  // A multiple of kBindingAlignment.
  size_t bytes = 0;
};

struct Dispatch {
  // The first two are only read.
  enum Slot { kSource, kConstants, kTarget, kFault, kParameters, kSlotCount };

  const Pipeline* pipeline = nullptr;
  int32_t threads = 0;
  uint32_t groups[2] = {};
  Binding bindings[kSlotCount];
  bool waits = true;  // For the dispatches before it; otherwise it may overlap those since the last that waited.
};

// Between the arena and host memory, whose address is read anew on each run.
struct Transfer {
  void* const* host = nullptr;
  size_t offset = 0;
  size_t bytes = 0;
};

struct Commands {
  const DeviceBuffer* arena = nullptr;
  std::vector<Transfer> uploads;
  std::vector<Dispatch> dispatches;
  std::vector<Transfer> downloads;
};

class CommandList {
 public:
  virtual ~CommandList() = default;
  // Returns when the downloads have arrived.
  virtual Status run() = 0;
};

class Device {
 public:
  virtual ~Device() = default;

  // `contents` is null, or has `bytes` bytes.
  virtual Status make_buffer(size_t bytes, const std::byte* contents, std::unique_ptr<DeviceBuffer>& buffer) = 0;
  // With a `binary`, it fails if the driver doesn't take that.
  virtual Status make_pipeline(const Specialization& specialization, std::string_view binary,
                               std::unique_ptr<Pipeline>& pipeline) = 0;
  // Whether several threads may be in make_pipeline() at once.
  virtual bool compiles_in_parallel() const { return true; }
  // The commands, with all that they name, outlive the list.
  virtual Status record(const Commands& commands, std::unique_ptr<CommandList>& list) = 0;
};

struct Driver {
  // Fails with the reason why the API is unavailable.
  Status (*list)(std::vector<DeviceInfo>& devices);
  // By position in that list.
  Status (*open)(size_t index, std::unique_ptr<Device>& device);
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

// What the downloads or uploads take when they lie one after another.
inline size_t total_bytes(std::span<const Transfer> transfers) {
  size_t total = 0;
  for (const Transfer& transfer : transfers) total += transfer.bytes;
  return total;
}

}  // namespace rp::gpu
