// OpenCL's functions and devices.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "gpu/drivers.h"

// clang-format off
#define RP_OPENCL_FUNCTIONS(X)                                                                                     \
  X(GetPlatformIDs) X(GetDeviceIDs) X(GetDeviceInfo) X(CreateContext) X(ReleaseContext) X(CreateCommandQueue)      \
  X(ReleaseCommandQueue) X(CreateBuffer) X(ReleaseMemObject) X(CreateProgramWithSource) X(CreateProgramWithBinary) \
  X(BuildProgram) X(GetProgramBuildInfo) X(GetProgramInfo) X(ReleaseProgram) X(CreateKernel) X(ReleaseKernel)      \
  X(SetKernelArg) X(GetKernelWorkGroupInfo) X(EnqueueWriteBuffer) X(EnqueueReadBuffer) X(EnqueueNDRangeKernel)     \
  X(EnqueueCopyBuffer) X(EnqueueMapBuffer) X(EnqueueUnmapMemObject) X(Flush) X(Finish) X(GetCommandQueueInfo)      \
  X(GetMemObjectInfo) X(RetainContext) X(RetainCommandQueue) X(GetEventProfilingInfo) X(ReleaseEvent)
// clang-format on

#define RP_OPENCL_TRY(function, ...) RP_TRY(check("cl" #function, library().function(__VA_ARGS__)))

namespace rp::gpu::opencl {

struct Adapter {
  cl_device_id handle = nullptr;
  DeviceInfo info;
  mutable cl_context context = nullptr;
};

struct Library {
#define RP_DECLARE(name) decltype(&cl##name) name = nullptr;
  RP_OPENCL_FUNCTIONS(RP_DECLARE)
#undef RP_DECLARE
};

const Loaded<Library>& library();
const Loaded<std::vector<Adapter>>& adapters();

// Creating a context takes longer than loading a model, so runners share one, and the process keeps it until it is
// retired. The caller gets a reference of its own.
Status share_context(const Adapter& adapter, cl_context& context);
void retire_context(const Adapter& adapter, cl_context context);

// Returns whether the device is suitable.
bool describe(cl_device_id device, DeviceInfo& info);

Status check(const char* function, cl_int result);

// The shader as OpenCL C.
std::string translate(const Specialization& specialization);

}  // namespace rp::gpu::opencl
