// It borrows the back end's tables of functions, so that the tests link to no driver either.
#include "gpu/application.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <deque>

#ifdef RP_GLES
#include "gpu/gles/context.h"
#endif
#ifdef RP_OPENCL
#include "gpu/opencl/library.h"
#endif
#ifdef RP_VULKAN
#include "gpu/vulkan/objects.h"
#endif

namespace rp::testing {
namespace {

template <class Kind, class Adapters>
std::unique_ptr<Application> start(const Adapters& adapters) {
  if (adapters.empty()) return nullptr;
  return std::make_unique<Kind>(*std::ranges::max_element(adapters, {}, [](const auto& a) { return a.info.kind; }));
}

[[maybe_unused]] void require(const Status& status) {
  if (!status.ok()) std::abort();
}

#ifdef RP_GLES
using gpu::gles::gl;

class GlApplication final : public Application {
 public:
  explicit GlApplication(const gpu::gles::Adapter& adapter) {
    require(context_.create(adapter.display));
    require(context_.enter());
    bound_ = static_cast<GLuint>(make_buffer(std::string(512, '\0')));
    gl().BindBufferRange(GL_SHADER_STORAGE_BUFFER, 1, bound_, 256, 64);
  }
  ~GlApplication() override { context_.leave(); }

  redpoll_memory memory() const override { return REDPOLL_MEMORY_GL; }
  redpoll_status share_device(redpoll_options* options) override { return redpoll_options_use_gl_context(options); }

  uint64_t make_buffer(std::string contents) override {
    GLuint name = 0;
    gl().GenBuffers(1, &name);
    write(name, contents);
    return name;
  }

  void write(uint64_t buffer, const std::string& contents) override {
    gl().BindBuffer(GL_ARRAY_BUFFER, static_cast<GLuint>(buffer));
    gl().BufferData(GL_ARRAY_BUFFER, std::ssize(contents), contents.data(), GL_DYNAMIC_COPY);
  }

  std::string read(uint64_t buffer, size_t bytes) override {
    gl().BindBuffer(GL_ARRAY_BUFFER, static_cast<GLuint>(buffer));
    const void* mapped = gl().MapBufferRange(GL_ARRAY_BUFFER, 0, static_cast<GLsizeiptr>(bytes), GL_MAP_READ_BIT);
    std::string contents(static_cast<const char*>(mapped), bytes);
    gl().UnmapBuffer(GL_ARRAY_BUFFER);
    return contents;
  }

  bool finds_its_state_unchanged() const override {
    GLint program = -1, first = -1, second = -1, copied = -1;
    GLint64 start = -1;
    gl().GetIntegerv(GL_CURRENT_PROGRAM, &program);
    gl().GetIntegerv(GL_COPY_READ_BUFFER_BINDING, &copied);
    gl().GetIntegeri_v(GL_SHADER_STORAGE_BUFFER_BINDING, 0, &first);
    gl().GetIntegeri_v(GL_SHADER_STORAGE_BUFFER_BINDING, 1, &second);
    gl().GetInteger64i_v(GL_SHADER_STORAGE_BUFFER_START, 1, &start);
    return program == 0 && copied == 0 && first == 0 && static_cast<GLuint>(second) == bound_ && start == 256 &&
           gl().GetError() == GL_NO_ERROR;
  }

 private:
  gpu::gles::Context context_;
  GLuint bound_ = 0;
};
#endif

#ifdef RP_OPENCL
class OpenClApplication final : public Application {
 public:
  explicit OpenClApplication(const gpu::opencl::Adapter& adapter)
      : context_(cl.CreateContext(nullptr, 1, &adapter.handle, nullptr, nullptr, nullptr)),
        queue_(cl.CreateCommandQueue(context_, adapter.handle, 0, nullptr)) {}
  ~OpenClApplication() override {
    std::ranges::for_each(buffers_, cl.ReleaseMemObject);
    cl.ReleaseCommandQueue(queue_);
    cl.ReleaseContext(context_);
  }

  redpoll_memory memory() const override { return REDPOLL_MEMORY_OPENCL; }
  redpoll_status share_device(redpoll_options* options) override {
    return redpoll_options_use_opencl_queue(options, queue_);
  }

  uint64_t make_buffer(std::string contents) override {
    buffers_.push_back(cl.CreateBuffer(context_, CL_MEM_COPY_HOST_PTR, contents.size(), contents.data(), nullptr));
    return reinterpret_cast<uintptr_t>(buffers_.back());
  }

  void write(uint64_t buffer, const std::string& contents) override {
    cl.EnqueueWriteBuffer(queue_, find(buffer), CL_TRUE, 0, contents.size(), contents.data(), 0, nullptr, nullptr);
  }

  std::string read(uint64_t buffer, size_t bytes) override {
    std::string contents(bytes, '\0');
    cl.EnqueueReadBuffer(queue_, find(buffer), CL_TRUE, 0, bytes, contents.data(), 0, nullptr, nullptr);
    return contents;
  }

 private:
  static cl_mem find(uint64_t buffer) { return reinterpret_cast<cl_mem>(static_cast<uintptr_t>(buffer)); }

  const gpu::opencl::Library& cl = gpu::opencl::library();
  cl_context context_;
  cl_command_queue queue_;
  std::vector<cl_mem> buffers_;
};
#endif

#ifdef RP_VULKAN
// Its buffers are mapped.
class VulkanApplication final : public Application {
 public:
  explicit VulkanApplication(const gpu::vulkan::Adapter& adapter) : adapter_(adapter) {
    require(context_.open(adapter, VK_NULL_HANDLE));
  }

  redpoll_memory memory() const override { return REDPOLL_MEMORY_VULKAN; }
  redpoll_status share_device(redpoll_options* options) override {
    VkQueue queue = VK_NULL_HANDLE;
    context_.vk.GetDeviceQueue(context_.device, adapter_.queue_family, 0, &queue);
    redpoll_vulkan_device device{adapter_.instance, adapter_.handle, context_.device, queue, adapter_.queue_family};
    if (adapter_.info.has_matrix_units) device.features = REDPOLL_VULKAN_FEATURE_COOPERATIVE_MATRIX;
    return redpoll_options_use_vulkan_device(options, &device);
  }

  uint64_t make_buffer(std::string contents) override {
    require(buffers_.emplace_back(context_).allocate(contents.size(), true));
    const auto buffer = std::bit_cast<uint64_t>(buffers_.back().handle);
    write(buffer, contents);
    return buffer;
  }

  uint64_t make_device_buffer(size_t bytes) override {
    require(buffers_.emplace_back(context_).allocate(bytes, false));
    return std::bit_cast<uint64_t>(buffers_.back().handle);
  }

  void write(uint64_t buffer, const std::string& contents) override { contents.copy(mapping(buffer), contents.size()); }
  std::string read(uint64_t buffer, size_t bytes) override { return {mapping(buffer), bytes}; }

 private:
  char* mapping(uint64_t buffer) {
    const auto found = std::ranges::find(buffers_, std::bit_cast<VkBuffer>(buffer), &gpu::vulkan::VulkanBuffer::handle);
    return reinterpret_cast<char*>(found->memory.data());
  }

  const gpu::vulkan::Adapter& adapter_;
  gpu::vulkan::Context context_;
  std::deque<gpu::vulkan::VulkanBuffer> buffers_;
};
#endif

}  // namespace

std::unique_ptr<Application> start_application([[maybe_unused]] gpu::Api api) {
#ifdef RP_GLES
  if (api == gpu::Api::kGles) return start<GlApplication>(gpu::gles::adapters());
#endif
#ifdef RP_OPENCL
  if (api == gpu::Api::kOpenCl) return start<OpenClApplication>(gpu::opencl::adapters());
#endif
#ifdef RP_VULKAN
  if (api == gpu::Api::kVulkan) return start<VulkanApplication>(gpu::vulkan::adapters());
#endif
  return nullptr;
}

}  // namespace rp::testing
