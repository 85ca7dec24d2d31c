#pragma once

#include "gpu/workshop.h"

namespace rp::gpu {

// Launches, with all that they need on the device.
class Sequence {
 public:
  explicit Sequence(Workshop& workshop) : workshop_(workshop) {}
  Sequence(const Sequence&) = delete;
  Sequence& operator=(const Sequence&) = delete;
  ~Sequence() { workshop_.queue.settle(); }

  Status prepare(std::span<const Launch> launches, const SharedBuffer& arena);
  // One for each launch.
  std::span<const Dispatch> dispatches() const { return dispatches_; }

 private:
  Status upload_parameters(std::span<const Launch> launches);

  Workshop& workshop_;
  SharedBuffer arena_;
  SharedBuffer parameters_;
  std::vector<DeviceMemory::Place> constants_;
  std::vector<std::shared_ptr<const Pipeline>> pipelines_;
  std::vector<Dispatch> dispatches_;
};

// Fails if the device can't run it.
Status check_limits(const Launch& launch, const DeviceInfo& device);

}  // namespace rp::gpu
