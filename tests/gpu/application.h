// The part of an application that owns a device and buffers.
#pragma once

#include "gpu/devices.h"
#include "redpoll/redpoll.h"

namespace rp::testing {

class Application {
 public:
  virtual ~Application() = default;

  virtual redpoll_memory memory() const = 0;
  virtual redpoll_status share_device(redpoll_options* options) = 0;
  virtual uint64_t make_buffer(std::string contents) = 0;
  // In the fastest memory, only to be bound.
  virtual uint64_t make_device_buffer(size_t bytes) { return make_buffer(std::string(bytes, '\0')); }
  virtual void write(uint64_t buffer, const std::string& contents) = 0;
  virtual std::string read(uint64_t buffer, size_t bytes) = 0;
  // Only OpenGL has any.
  virtual bool finds_its_state_unchanged() const { return true; }
};

// On the API's best device; null if it has none. A GL context is then current on this thread.
std::unique_ptr<Application> start_application(gpu::Api api);

}  // namespace rp::testing
