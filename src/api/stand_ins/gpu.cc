// Takes the place of api/gpu.cc where REDPOLL_GPU is off. It acts like a machine without drivers.
#include "api/gpu.h"
#include "api/report.h"
#include "base/system.h"

namespace rp {
namespace {

constexpr const char* kNoGpu = "this build of Redpoll leaves out the GPU (rebuild it with -DREDPOLL_GPU=ON)";

redpoll_status refuse_gpu() { return report(unsupported(kNoGpu)); }

}  // namespace

Status make_placer(const Module& /*module*/, redpoll_options& options, Placer& placer) {
  using enum redpoll_options::Backend;
  options.precision = redpoll_options::Precision::kFp32;
  if (options.backend == kCpu || options.backend == kReference) return {};
  if (!options.fallback) return unsupported("{}; or allow the fallback to the CPU", kNoGpu);
  warn(format("{}; the model runs on the CPU", kNoGpu));
  options.backend = kCpu;
  placer = Placer(kNoGpu);
  return {};
}

bool gpu_drivers_have_gone() { return false; }

}  // namespace rp

redpoll_status redpoll_options_use_gl_context(redpoll_options*) { return rp::refuse_gpu(); }

redpoll_status redpoll_options_use_opencl_queue(redpoll_options*, void*) { return rp::refuse_gpu(); }

redpoll_status redpoll_options_use_vulkan_device(redpoll_options*, const redpoll_vulkan_device*) {
  return rp::refuse_gpu();
}

size_t redpoll_device_count() { return 0; }

redpoll_status redpoll_device_info(size_t, redpoll_device*) { return rp::refuse_gpu(); }
