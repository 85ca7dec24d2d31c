// Binding an application's buffers is declared, and refused by name.
#include "api/report.h"

namespace {
redpoll_status refuse() { return rp::report(rp::unsupported("This build can't bind an application's buffers")); }
}  // namespace

redpoll_status redpoll_options_use_gl_context(redpoll_options* /*options*/) { return refuse(); }
redpoll_status redpoll_options_use_opencl_queue(redpoll_options* /*options*/, void* /*queue*/) { return refuse(); }
redpoll_status redpoll_options_use_vulkan_device(redpoll_options* /*options*/,
                                                 const redpoll_vulkan_device* /*device*/) {
  return refuse();
}
redpoll_status redpoll_tensor_bind(redpoll_tensor* /*tensor*/, const redpoll_buffer* /*buffer*/) { return refuse(); }
