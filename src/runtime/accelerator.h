// What the runtime asks of a back end that computes in memory of its own.
#pragma once

#include <span>
#include <string>

#include "graph/graph.h"
#include "graph/slot.h"
#include "runtime/backend.h"

namespace rp {

// A whole Program. Its inputs and outputs are in host memory, and the outputs are allocated before it runs.
class DevicePlan {
 public:
  virtual ~DevicePlan() = default;
  virtual Status run(std::span<Slot* const> inputs, std::span<Slot* const> outputs, ThreadPool& pool) = 0;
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

  // As Backend::optimize().
  virtual Status optimize(Program& program, const Graph& graph) const = 0;
  // Why the device can't run an instruction that is no host step; null if it can.
  virtual const char* obstacle(const Instruction& instruction) const = 0;
  // Host steps, and instructions with an obstacle, get kernels from `host`. The first three arguments and the
  // accelerator outlive the plan.
  virtual Status compile(Program& program, const Graph& graph, const Backend& host,
                         std::unique_ptr<DevicePlan>& plan) = 0;
};

}  // namespace rp
