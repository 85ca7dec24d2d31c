// What the runtime asks of a back end that computes in memory of its own.
#pragma once

#include <span>
#include <string>

#include "graph/graph.h"
#include "graph/slot.h"
#include "runtime/backend.h"

namespace rp {

struct Workspace;

// A whole Program. It takes its inputs from wherever they are, and may leave its outputs on the device. Those are
// allocated before it runs.
class DevicePlan {
 public:
  virtual ~DevicePlan() = default;
  virtual Status run(std::span<Slot* const> inputs, std::span<Slot* const> outputs, Workspace& workspace) = 0;

  // By input: later runs are likely to get the same contents, so they should be uploaded only once.
  std::vector<bool> lasting_inputs;
};

// An application's buffer on the accelerator's device.
struct ForeignBuffer {
  DataType type = DataType::kUnknown;
  bool planar = false;  // DHWC4.
  uint64_t handle = 0;
  uint64_t offset = 0;
  uint64_t size = 0;  // 0 for all the rest.
};

// Host memory that lasts as long as `owner`, which may be longer than the accelerator.
struct PinnedMemory {
  std::span<std::byte> memory;
  std::shared_ptr<void> owner;
};

// Since the accelerator was made. Bytes are those of tensors that runs have copied, without weights.
struct DeviceCounters {
  uint64_t submissions = 0;
  uint64_t dispatches = 0;
  uint64_t bytes_to_device = 0;
  uint64_t bytes_to_host = 0;
  uint64_t pipelines_compiled = 0;
  uint64_t pipelines_from_cache = 0;
  uint64_t device_bytes = 0;  // Held at present, for tensors and weights.
};

// Whether it runs on the host by its nature, so that it is no fallback.
bool is_host_step(const Instruction& instruction);

class Accelerator {
 public:
  virtual ~Accelerator() = default;

  // As the option `backend` spells it.
  virtual const char* name() const = 0;
  virtual DeviceCounters counters() const = 0;
  // Whether its device is the application's.
  virtual bool is_foreign() const = 0;

  // As Backend::optimize().
  virtual Status optimize(Program& program, const Graph& graph) const = 0;
  // Why the device can't run an instruction that is no host step; null if it can.
  virtual const char* obstacle(const Instruction& instruction) const = 0;
  // Host steps, and instructions with an obstacle, get kernels from `host`. The first three arguments and the
  // accelerator outlive the plan.
  virtual Status compile(Program& program, const Graph& graph, const Backend& host,
                         std::unique_ptr<DevicePlan>& plan) = 0;

  // For an input. Empty where that gains nothing.
  virtual PinnedMemory pin(size_t bytes) = 0;

  // Plans run, and the two calls after this one are made, only within `work`. With `waits`, all values that were
  // requested have arrived on return. Without, they have after finish(), and the inputs may change before that.
  virtual Status run(bool waits, FunctionRef<Status()> work) = 0;
  // Makes the buffer the slot's contents, until the run ends.
  virtual Status attach(Slot& slot, const ForeignBuffer& buffer) = 0;
  virtual Status deliver(Slot& slot, const ForeignBuffer& buffer) = 0;
  // Shaders report bad indices late. This waits if any has run that could, so that no state is made of its results.
  virtual Status check_faults() = 0;
  virtual Status finish() = 0;
};

}  // namespace rp
