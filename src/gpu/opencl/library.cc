#include "gpu/opencl/library.h"

#include <algorithm>
#include <mutex>

#include "base/system.h"

namespace rp::gpu::opencl {
namespace {

constinit std::mutex contexts_mutex;

template <class T>
T property(cl_device_id device, cl_device_info name) {
  T value{};
  library().GetDeviceInfo(device, name, sizeof(value), &value, nullptr);
  return value;
}

std::string text_property(cl_device_id device, cl_device_info name) {
  char text[1024] = {};
  library().GetDeviceInfo(device, name, sizeof(text) - 1, text, nullptr);
  return text;
}

// Android has no standard loader. Where an app may not open the vendor's by name, a path or the Mali driver may do.
bool open_vendor_library(SharedLibrary& library) {
  constexpr const char* kFolder = sizeof(void*) == 8 ? "lib64" : "lib";
  for (const char* name : {"libOpenCL.so", "libGLES_mali.so", "libmali.so", "libPVROCL.so"}) {
    if (library.open({name, format("/vendor/{}/{}", kFolder, name).c_str(),
                      format("/vendor/{}/egl/{}", kFolder, name).c_str(),
                      format("/system/vendor/{}/{}", kFolder, name).c_str()}))
      return true;
  }
  return false;
}

std::string load(Library& cl) {
  SharedLibrary loader;
  if (!loader.open({"libOpenCL.so.1", "libOpenCL.so"}) && !(kAndroid && open_vendor_library(loader)))
    return "libOpenCL.so.1 is not installed";
#define RP_LOAD(name)                                                     \
  cl.name = reinterpret_cast<decltype(cl.name)>(loader.find("cl" #name)); \
  if (cl.name == nullptr) return "its library lacks cl" #name;
  RP_OPENCL_FUNCTIONS(RP_LOAD)
#undef RP_LOAD
  return {};
}

std::string find_adapters(std::vector<Adapter>& found) {
  const Loaded<Library>& cl = library();
  if (!cl.problem.empty()) return cl.problem;
  constexpr cl_uint kMost = 64;
  cl_platform_id platforms[kMost];
  cl_uint platform_count = 0;
  if (cl.GetPlatformIDs(kMost, platforms, &platform_count) != CL_SUCCESS) return "no OpenCL driver is installed";
  for (cl_platform_id platform : std::span(platforms, std::min(platform_count, kMost))) {
    cl_device_id devices[kMost];
    cl_uint count = 0;
    if (cl.GetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, kMost, devices, &count) != CL_SUCCESS) continue;
    for (cl_device_id device : std::span(devices, std::min(count, kMost))) {
      if (Adapter adapter{device}; describe(device, adapter.info)) found.push_back(std::move(adapter));
    }
  }
  return {};
}

}  // namespace

const Loaded<Library>& library() { return load_once<Library, load>(); }

const Loaded<std::vector<Adapter>>& adapters() { return load_once<std::vector<Adapter>, find_adapters>(); }

Status share_context(const Adapter& adapter, cl_context& context) {
  const std::lock_guard lock(contexts_mutex);
  cl_int result = CL_SUCCESS;
  if (adapter.context == nullptr)
    adapter.context = library().CreateContext(nullptr, 1, &adapter.handle, nullptr, nullptr, &result);
  RP_TRY(check("clCreateContext", result));
  RP_OPENCL_TRY(RetainContext, context = adapter.context);
  return {};
}

void retire_context(const Adapter& adapter, cl_context context) {
  const std::lock_guard lock(contexts_mutex);
  if (adapter.context == context) library().ReleaseContext(std::exchange(adapter.context, nullptr));
}

bool describe(cl_device_id device, DeviceInfo& info) {
  const std::string version = text_property(device, CL_DEVICE_VERSION);
  const bool is_cpu = (property<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
  const bool shares_memory = property<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) != CL_FALSE;
  const auto most_bytes = property<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  // Drivers allow a kernel fewer threads than the device's limit; NVIDIA's says this many, whatever the kernel.
  constexpr size_t kSureThreads = 256;
  info = {.name = text_property(device, CL_DEVICE_NAME),
          .driver = format("{}, driver {}", version, text_property(device, CL_DRIVER_VERSION)),
          .kind = is_cpu          ? DeviceKind::kSoftware
                  : shares_memory ? DeviceKind::kIntegrated
                                  : DeviceKind::kDiscrete,
          // Offsets reach a kernel as 32 bits of words.
          .max_buffer_bytes = std::min<uint64_t>(most_bytes, uint64_t{1} << 34),
          .max_binding_bytes = most_bytes,
          .max_threads =
              static_cast<int64_t>(std::min(property<size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE), kSureThreads)),
          .max_shared_bytes = static_cast<int64_t>(property<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE)),
          .cores = property<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS),
          .rounds_halves = true};
  return version >= "OpenCL 1.2" && property<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) != CL_FALSE;
}

Status check(const char* function, cl_int result) {
  if (result == CL_SUCCESS) return {};
  return call_failed(function, result, result == CL_MEM_OBJECT_ALLOCATION_FAILURE || result == CL_OUT_OF_HOST_MEMORY);
}

}  // namespace rp::gpu::opencl
