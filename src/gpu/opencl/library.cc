#include "gpu/opencl/library.h"

#include <algorithm>

#include "base/system.h"
#include "gpu/drivers.h"

namespace rp::gpu::opencl {
namespace {

template <class T>
T property(const Library& cl, cl_device_id device, cl_device_info name) {
  T value{};
  cl.GetDeviceInfo(device, name, sizeof(value), &value, nullptr);
  return value;
}

std::string text_property(const Library& cl, cl_device_id device, cl_device_info name) {
  char text[1024] = {};
  cl.GetDeviceInfo(device, name, sizeof(text) - 1, text, nullptr);
  return text;
}

void add_if_suitable(Library& cl, cl_device_id device) {
  const std::string version = text_property(cl, device, CL_DEVICE_VERSION);
  if (version < "OpenCL 1.2" || property<cl_bool>(cl, device, CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE) return;
  const bool is_cpu = (property<cl_device_type>(cl, device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
  const bool shares_memory = property<cl_bool>(cl, device, CL_DEVICE_HOST_UNIFIED_MEMORY) != CL_FALSE;
  const auto most_bytes = property<cl_ulong>(cl, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  cl.adapters.push_back(
      {device,
       {.name = text_property(cl, device, CL_DEVICE_NAME),
        .driver = format("{}, driver {}", version, text_property(cl, device, CL_DRIVER_VERSION)),
        .kind = is_cpu          ? DeviceKind::kSoftware
                : shares_memory ? DeviceKind::kIntegrated
                                : DeviceKind::kDiscrete,
        // Offsets reach a kernel as 32 bits of words.
        .max_buffer_bytes = std::min<uint64_t>(most_bytes, uint64_t{1} << 34),
        .max_binding_bytes = most_bytes,
        .max_threads = static_cast<int64_t>(property<size_t>(cl, device, CL_DEVICE_MAX_WORK_GROUP_SIZE))}});
}

std::string load(Library& cl) {
  SharedLibrary loader;
  if (!loader.open({"libOpenCL.so.1", "libOpenCL.so"})) return "libOpenCL.so.1 is not installed";
#define RP_LOAD(name)                                                     \
  cl.name = reinterpret_cast<decltype(cl.name)>(loader.find("cl" #name)); \
  if (cl.name == nullptr) return "its library lacks cl" #name;
  RP_OPENCL_FUNCTIONS(RP_LOAD)
#undef RP_LOAD
  constexpr cl_uint kMost = 64;
  cl_platform_id platforms[kMost];
  cl_uint platform_count = 0;
  if (cl.GetPlatformIDs(kMost, platforms, &platform_count) != CL_SUCCESS) return "no OpenCL driver is installed";
  for (cl_platform_id platform : std::span(platforms, std::min(platform_count, kMost))) {
    cl_device_id devices[kMost];
    cl_uint count = 0;
    if (cl.GetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, kMost, devices, &count) != CL_SUCCESS) continue;
    for (cl_device_id device : std::span(devices, std::min(count, kMost))) add_if_suitable(cl, device);
  }
  return {};
}

}  // namespace

const Library& library() { return load_once<Library, load>(); }

Status check(const char* function, cl_int result) {
  if (result == CL_SUCCESS) return {};
  return call_failed(function, result, result == CL_MEM_OBJECT_ALLOCATION_FAILURE || result == CL_OUT_OF_HOST_MEMORY);
}

}  // namespace rp::gpu::opencl
