// The device memory that a runner's plans share.
#pragma once

#include <map>

#include "gpu/launch.h"
#include "gpu/queue.h"

namespace rp::gpu {

using SharedBuffer = std::shared_ptr<const DeviceBuffer>;

// Each buffer lasts as long as someone holds it, and the whole must outlive them all.
class DeviceMemory {
 public:
  struct Place {
    SharedBuffer buffer;
    size_t offset = 0;
  };

  DeviceMemory(Device& device, const DeviceInfo& info, Queue& queue) : device_(device), info_(info), queue_(queue) {}

  uint64_t bytes_held() const { return bytes_held_; }

  Status allocate(size_t bytes, SharedBuffer& buffer);
  // No plan leaves anything in its arena, so all share the largest so far.
  Status arena(size_t bytes, SharedBuffer& buffer);
  // A place for each launch's constants. Those that are not on the device yet go there in a few large buffers.
  // `meanwhile` is called once, on this thread, while others pack the first of them.
  Status constants(std::span<const Launch> launches, FunctionRef<Status()> meanwhile, std::vector<Place>& places);

 private:
  struct Stored {
    std::weak_ptr<const DeviceBuffer> buffer;
    size_t offset = 0;
  };

  Status upload(std::span<const ConstantBlock* const> blocks, std::span<const std::byte> packed, SharedBuffer& buffer);

  Device& device_;
  const DeviceInfo& info_;
  Queue& queue_;
  uint64_t bytes_held_ = 0;
  std::weak_ptr<const DeviceBuffer> arena_;
  size_t arena_bytes_ = 0;
  std::map<std::string, Stored> stored_;
};

}  // namespace rp::gpu
