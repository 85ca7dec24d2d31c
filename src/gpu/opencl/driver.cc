// OpenCL 1.2 has no command buffers, so a command list keeps a kernel object with its arguments for each dispatch, and
// enqueues them all on each run. The queue is in order.
#include "gpu/drivers.h"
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

struct OpenClBuffer final : DeviceBuffer {
  Owned<cl_mem, &Library::ReleaseMemObject> memory;
};

cl_mem handle_of(const DeviceBuffer* buffer) { return static_cast<const OpenClBuffer*>(buffer)->memory.get(); }

struct OpenClPipeline final : Pipeline {
  Owned<cl_program, &Library::ReleaseProgram> program;

  std::string binary() const override {
    size_t size = 0;
    library().GetProgramInfo(program.get(), CL_PROGRAM_BINARY_SIZES, sizeof(size), &size, nullptr);
    std::string bytes(size, '\0');
    char* start = bytes.data();
    const cl_int result = library().GetProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof(start), &start, nullptr);
    return result == CL_SUCCESS ? bytes : std::string();
  }
};

class OpenClCommandList final : public CommandList {
 public:
  OpenClCommandList(cl_command_queue queue, const Commands& commands) : queue_(queue), commands_(commands) {}

  Status add(const Dispatch& dispatch, cl_device_id device) {
    cl_int result = CL_SUCCESS;
    cl_program program = static_cast<const OpenClPipeline*>(dispatch.pipeline)->program.get();
    cl_kernel kernel = kernels_.emplace_back(library().CreateKernel(program, "run", &result)).get();
    RP_TRY(check("clCreateKernel", result));
    size_t most = 0;
    RP_OPENCL_TRY(GetKernelWorkGroupInfo, kernel, device, CL_KERNEL_WORK_GROUP_SIZE, sizeof(most), &most, nullptr);
    if (most < static_cast<size_t>(dispatch.threads)) {
      return unsupported("a shader needs groups of {} threads, and the driver allows it {}", dispatch.threads, most);
    }
    cl_uint argument = 0;
    for (const Binding& binding : dispatch.bindings) {
      cl_mem memory = handle_of(binding.buffer);
      const auto words = static_cast<cl_uint>(binding.offset / sizeof(cl_uint));
      RP_OPENCL_TRY(SetKernelArg, kernel, argument++, sizeof(cl_mem), &memory);
      RP_OPENCL_TRY(SetKernelArg, kernel, argument++, sizeof(words), &words);
    }
    return {};
  }

  // Even after a failure, nothing may still be using the host's memory.
  Status run() override {
    Status enqueued = enqueue();
    const cl_int finished = library().Finish(queue_);
    return enqueued.ok() ? check("clFinish", finished) : std::move(enqueued);
  }

 private:
  Status enqueue() {
    cl_mem arena = handle_of(commands_.arena);
    for (const auto& [host, offset, bytes] : commands_.uploads) {
      RP_OPENCL_TRY(EnqueueWriteBuffer, queue_, arena, CL_FALSE, offset, bytes, *host, 0, nullptr, nullptr);
    }
    for (size_t i = 0; i < kernels_.size(); ++i) {
      const Dispatch& dispatch = commands_.dispatches[i];
      const size_t group[] = {static_cast<size_t>(dispatch.threads), 1};
      const size_t all[] = {group[0] * dispatch.groups[0], dispatch.groups[1]};
      RP_OPENCL_TRY(EnqueueNDRangeKernel, queue_, kernels_[i].get(), 2, nullptr, all, group, 0, nullptr, nullptr);
    }
    for (const auto& [host, offset, bytes] : commands_.downloads) {
      RP_OPENCL_TRY(EnqueueReadBuffer, queue_, arena, CL_FALSE, offset, bytes, *host, 0, nullptr, nullptr);
    }
    return {};
  }

  cl_command_queue queue_;
  const Commands& commands_;
  std::vector<Owned<cl_kernel, &Library::ReleaseKernel>> kernels_;
};

class OpenClDevice final : public Device {
 public:
  Status open(const Adapter& adapter) {
    cl_int result = CL_SUCCESS;
    device_ = adapter.handle;
    context_.reset(library().CreateContext(nullptr, 1, &device_, nullptr, nullptr, &result));
    RP_TRY(check("clCreateContext", result));
    queue_.reset(library().CreateCommandQueue(context_.get(), device_, 0, &result));
    return check("clCreateCommandQueue", result);
  }

  Status make_buffer(size_t bytes, const std::byte* contents, std::unique_ptr<DeviceBuffer>& buffer) override {
    cl_int result = CL_SUCCESS;
    auto made = std::make_unique<OpenClBuffer>();
    made->memory.reset(library().CreateBuffer(context_.get(), CL_MEM_READ_WRITE, bytes, nullptr, &result));
    RP_TRY(check("clCreateBuffer", result));
    // Drivers allocate on first use, and running out must show now, while the CPU can still take over.
    const std::byte zero{};
    RP_OPENCL_TRY(EnqueueWriteBuffer, queue_.get(), made->memory.get(), CL_TRUE, 0, contents != nullptr ? bytes : 1,
                  contents != nullptr ? contents : &zero, 0, nullptr, nullptr);
    buffer = std::move(made);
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
    pipeline = std::move(made);
    return {};
  }

  Status record(const Commands& commands, std::unique_ptr<CommandList>& list) override {
    auto made = std::make_unique<OpenClCommandList>(queue_.get(), commands);
    for (const Dispatch& dispatch : commands.dispatches) RP_TRY(made->add(dispatch, device_));
    list = std::move(made);
    return {};
  }

 private:
  cl_device_id device_ = nullptr;
  Owned<cl_context, &Library::ReleaseContext> context_;
  Owned<cl_command_queue, &Library::ReleaseCommandQueue> queue_;
};

}  // namespace
}  // namespace rp::gpu::opencl

rp::gpu::Driver rp::gpu::opencl_driver() { return driver_over<opencl::library, opencl::OpenClDevice>(); }
