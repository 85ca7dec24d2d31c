// OpenCL 1.2 has no command buffers, so a command list keeps a kernel object with its arguments for each dispatch, and
// enqueues them all on each run. The queue is in order.
#include "gpu/opencl/library.h"

namespace rp::gpu::opencl {
namespace {

template <auto kRelease>
struct Release {
  template <class T>
  void operator()(T* handle) const {
    (library().*kRelease)(handle);
  }
};
template <class Handle, auto kRelease>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release<kRelease>>;

using OwnedMemory = Owned<cl_mem, &Library::ReleaseMemObject>;
using OwnedKernel = Owned<cl_kernel, &Library::ReleaseKernel>;
using OwnedQueue = Owned<cl_command_queue, &Library::ReleaseCommandQueue>;

struct OpenClBuffer final : DeviceBuffer {
  cl_mem handle = nullptr;
  OwnedMemory owned;  // Null for the application's.
};

cl_mem handle_of(const Binding& binding) { return static_cast<const OpenClBuffer*>(binding.buffer)->handle; }

// Drivers copy straight from and to the mapping of such a buffer.
struct OpenClHostBuffer final : HostBuffer {
  ~OpenClHostBuffer() override {
    if (memory.data() == nullptr) return;
    library().EnqueueUnmapMemObject(queue, owned.get(), memory.data(), 0, nullptr, nullptr);
    library().Finish(queue);
  }

  cl_command_queue queue = nullptr;
  OwnedMemory owned;
};

struct OpenClPipeline final : Pipeline {
  Owned<cl_program, &Library::ReleaseProgram> program;
  OwnedKernel kernel;  // For single dispatches.

  std::string binary() const override {
    size_t size = 0;
    library().GetProgramInfo(program.get(), CL_PROGRAM_BINARY_SIZES, sizeof(size), &size, nullptr);
    std::string bytes(size, '\0');
    char* start = bytes.data();
    const cl_int result = library().GetProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof(start), &start, nullptr);
    return result == CL_SUCCESS ? bytes : std::string();
  }
};

const OpenClPipeline& pipeline_of(const Dispatch& dispatch) {
  return *static_cast<const OpenClPipeline*>(dispatch.pipeline);
}

Status make_kernel(cl_program program, OwnedKernel& kernel) {
  cl_int result = CL_SUCCESS;
  kernel.reset(library().CreateKernel(program, "run", &result));
  return check("clCreateKernel", result);
}

Status set_arguments(cl_kernel kernel, const Dispatch& dispatch) {
  cl_uint argument = 0;
  for (const Binding& binding : dispatch.bindings) {
    cl_mem memory = handle_of(binding);
    const auto words = static_cast<cl_uint>(binding.offset / sizeof(cl_uint));
    RP_OPENCL_TRY(SetKernelArg, kernel, argument++, sizeof(cl_mem), &memory);
    RP_OPENCL_TRY(SetKernelArg, kernel, argument++, sizeof(words), &words);
  }
  return {};
}

Status launch(cl_command_queue queue, cl_kernel kernel, const Dispatch& dispatch, cl_event* event = nullptr) {
  const size_t group[] = {static_cast<size_t>(dispatch.threads), 1};
  const size_t all[] = {group[0] * dispatch.groups[0], dispatch.groups[1]};
  RP_OPENCL_TRY(EnqueueNDRangeKernel, queue, kernel, 2, nullptr, all, group, 0, nullptr, event);
  return {};
}

struct OpenClCommandList final : CommandList {
  std::span<const Dispatch> dispatches;
  std::vector<OwnedKernel> kernels;
};

class OpenClDevice final : public Device {
 public:
  Status open(const Adapter& adapter) {
    adapter_ = &adapter;
    device_ = adapter.handle;
    cl_context context = nullptr;
    RP_TRY(share_context(adapter, context));
    context_.reset(context);
    return make_queue(0, queue_);
  }

  Status adopt(const ForeignDevice& foreign, DeviceInfo& info) {
    RP_TRY(library().status());
    auto* queue = static_cast<cl_command_queue>(foreign.queue);
    cl_context context = nullptr;
    cl_command_queue_properties properties = 0;
    RP_OPENCL_TRY(GetCommandQueueInfo, queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, nullptr);
    RP_OPENCL_TRY(GetCommandQueueInfo, queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device_, nullptr);
    RP_OPENCL_TRY(GetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES, sizeof(properties), &properties, nullptr);
    if ((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
      return invalid_argument("the OpenCL queue runs out of order; pass one that runs in order");
    }
    if (!describe(device_, info)) return invalid_argument("the queue's device lacks OpenCL 1.2; pass another");
    RP_OPENCL_TRY(RetainContext, context);
    context_.reset(context);
    RP_OPENCL_TRY(RetainCommandQueue, queue);
    queue_.reset(queue);
    return {};
  }

  Status make_buffer(size_t bytes, std::unique_ptr<DeviceBuffer>& buffer) override {
    auto made = std::make_unique<OpenClBuffer>();
    RP_TRY(allocate(CL_MEM_READ_WRITE, bytes, made->owned));
    made->handle = made->owned.get();
    // Drivers allocate on first use, and running out must show now, while the CPU can still take over.
    const std::byte zero{};
    RP_OPENCL_TRY(EnqueueWriteBuffer, queue_.get(), made->handle, CL_TRUE, 0, 1, &zero, 0, nullptr, nullptr);
    buffer = std::move(made);
    return {};
  }

  Status make_host_buffer(size_t bytes, std::unique_ptr<HostBuffer>& buffer) override {
    auto made = std::make_unique<OpenClHostBuffer>();
    made->queue = queue_.get();
    RP_TRY(allocate(CL_MEM_ALLOC_HOST_PTR, bytes, made->owned));
    cl_int result = CL_SUCCESS;
    void* mapped = library().EnqueueMapBuffer(queue_.get(), made->owned.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                              bytes, 0, nullptr, nullptr, &result);
    RP_TRY(check("clEnqueueMapBuffer", result));
    made->memory = {static_cast<std::byte*>(mapped), bytes};
    buffer = std::move(made);
    return {};
  }

  Status name_buffer(uint64_t handle, std::unique_ptr<DeviceBuffer>& buffer, uint64_t& bytes) override {
    auto* memory = reinterpret_cast<cl_mem>(static_cast<uintptr_t>(handle));
    cl_context context = nullptr;
    size_t size = 0;
    library().GetMemObjectInfo(memory, CL_MEM_CONTEXT, sizeof(cl_context), &context, nullptr);
    if (context != context_.get()) return invalid_argument("it is not of the queue's context; create it there");
    RP_OPENCL_TRY(GetMemObjectInfo, memory, CL_MEM_SIZE, sizeof(size), &size, nullptr);
    bytes = size;
    if (!buffer) buffer = std::make_unique<OpenClBuffer>();
    static_cast<OpenClBuffer&>(*buffer).handle = memory;
    return {};
  }

  Status make_pipeline(const Specialization& specialization, std::string_view binary,
                       std::unique_ptr<Pipeline>& pipeline) override {
    cl_int result = CL_SUCCESS;
    auto made = std::make_unique<OpenClPipeline>();
    if (binary.empty()) {
      const std::string source = translate(specialization);
      const char* text = source.c_str();
      made->program.reset(library().CreateProgramWithSource(context_.get(), 1, &text, nullptr, &result));
    } else {
      const size_t size = binary.size();
      const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
      made->program.reset(
          library().CreateProgramWithBinary(context_.get(), 1, &device_, &size, &bytes, nullptr, &result));
    }
    RP_TRY(check("clCreateProgram", result));
    cl_program program = made->program.get();
    if (library().BuildProgram(program, 1, &device_, "-w -cl-single-precision-constant", nullptr, nullptr) !=
        CL_SUCCESS) {
      size_t size = 0;
      library().GetProgramBuildInfo(program, device_, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
      std::string log(size, '\0');
      library().GetProgramBuildInfo(program, device_, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
      return compile_failed(specialization, log.c_str());
    }
    RP_TRY(make_kernel(program, made->kernel));
    size_t most = 0;
    RP_OPENCL_TRY(GetKernelWorkGroupInfo, made->kernel.get(), device_, CL_KERNEL_WORK_GROUP_SIZE, sizeof(most), &most,
                  nullptr);
    if (const int32_t threads = specialization.values[Specialization::kThreads]; most < static_cast<size_t>(threads)) {
      return unsupported("a shader needs groups of {} threads, and the driver allows it {}", threads, most);
    }
    pipeline = std::move(made);
    return {};
  }

  Status record(std::span<const Dispatch> dispatches, std::unique_ptr<CommandList>& list) override {
    auto made = std::make_unique<OpenClCommandList>();
    made->dispatches = dispatches;
    for (const Dispatch& dispatch : dispatches) {
      RP_TRY(make_kernel(pipeline_of(dispatch).program.get(), made->kernels.emplace_back()));
      RP_TRY(set_arguments(made->kernels.back().get(), dispatch));
    }
    list = std::move(made);
    return {};
  }

  Status upload(HostBuffer& from, size_t offset, Binding to) override {
    RP_OPENCL_TRY(EnqueueWriteBuffer, queue_.get(), handle_of(to), CL_FALSE, to.offset, to.bytes, &from.memory[offset],
                  0, nullptr, nullptr);
    return {};
  }

  Status download(Binding from, HostBuffer& to, size_t offset) override {
    RP_OPENCL_TRY(EnqueueReadBuffer, queue_.get(), handle_of(from), CL_FALSE, from.offset, from.bytes,
                  &to.memory[offset], 0, nullptr, nullptr);
    return {};
  }

  Status copy(Binding from, Binding to) override {
    RP_OPENCL_TRY(EnqueueCopyBuffer, queue_.get(), handle_of(from), handle_of(to), from.offset, to.offset, to.bytes, 0,
                  nullptr, nullptr);
    return {};
  }

  Status dispatch(const Dispatch& dispatch) override { return launch_once(queue_.get(), dispatch, nullptr); }

  Status enqueue(const CommandList& list) override {
    const auto& recorded = static_cast<const OpenClCommandList&>(list);
    for (size_t i = 0; i < recorded.kernels.size(); ++i) {
      RP_TRY(launch(queue_.get(), recorded.kernels[i].get(), recorded.dispatches[i]));
    }
    return {};
  }

  Status submit() override { return check("clFlush", library().Flush(queue_.get())); }

  Status finish() override {
    Status status = check("clFinish", library().Finish(queue_.get()));
    if (!status.ok() && adapter_ != nullptr) retire_context(*adapter_, context_.get());
    return status;
  }

  // On a queue of its own, since one that keeps times is slower.
  Status measure(std::span<const Dispatch> dispatches, std::span<double> seconds) override {
    if (!timed_queue_) RP_TRY(make_queue(CL_QUEUE_PROFILING_ENABLE, timed_queue_));
    std::vector<Owned<cl_event, &Library::ReleaseEvent>> events;
    Status status;
    for (size_t i = 0; i < dispatches.size() && status.ok(); ++i) {
      cl_event event = nullptr;
      status = launch_once(timed_queue_.get(), dispatches[i], &event);
      events.emplace_back(event);
    }
    RP_OPENCL_TRY(Finish, timed_queue_.get());
    RP_TRY(std::move(status));
    for (size_t i = 0; i < events.size(); ++i) {
      cl_ulong start = 0;
      cl_ulong end = 0;
      RP_OPENCL_TRY(GetEventProfilingInfo, events[i].get(), CL_PROFILING_COMMAND_START, sizeof(start), &start, nullptr);
      RP_OPENCL_TRY(GetEventProfilingInfo, events[i].get(), CL_PROFILING_COMMAND_END, sizeof(end), &end, nullptr);
      seconds[i] = static_cast<double>(end - start) * 1e-9;
    }
    return {};
  }

 private:
  Status make_queue(cl_command_queue_properties properties, OwnedQueue& queue) const {
    cl_int result = CL_SUCCESS;
    queue.reset(library().CreateCommandQueue(context_.get(), device_, properties, &result));
    return check("clCreateCommandQueue", result);
  }

  Status allocate(cl_mem_flags flags, size_t bytes, OwnedMemory& memory) const {
    cl_int result = CL_SUCCESS;
    memory.reset(library().CreateBuffer(context_.get(), flags, bytes, nullptr, &result));
    return check("clCreateBuffer", result);
  }

  static Status launch_once(cl_command_queue queue, const Dispatch& dispatch, cl_event* event) {
    cl_kernel kernel = pipeline_of(dispatch).kernel.get();
    RP_TRY(set_arguments(kernel, dispatch));
    return launch(queue, kernel, dispatch, event);
  }

  const Adapter* adapter_ = nullptr;  // Null on the application's queue.
  cl_device_id device_ = nullptr;
  Owned<cl_context, &Library::ReleaseContext> context_;
  OwnedQueue queue_;
  OwnedQueue timed_queue_;
};

}  // namespace
}  // namespace rp::gpu::opencl

rp::gpu::Driver rp::gpu::opencl_driver() { return driver_over<opencl::adapters, opencl::OpenClDevice>(); }
