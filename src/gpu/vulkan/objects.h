// Vulkan's buffers, pipelines and command buffers.
#pragma once

#include "gpu/vulkan/library.h"

namespace rp::gpu::vulkan {

// What all objects of a device need.
struct Context {
  Context() = default;
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  // Takes `foreign`, or else the process's own.
  Status open(const Adapter& adapter, VkDevice foreign);

  Functions vk;
  VkDevice device = VK_NULL_HANDLE;
  std::shared_ptr<SharedDevice> own;  // Null on the application's device.
  uint32_t queue_family = 0;
  VkPhysicalDeviceMemoryProperties memory{};
  VkDescriptorSetLayout set_layout = VK_NULL_HANDLE;
  VkPipelineLayout pipeline_layout = VK_NULL_HANDLE;
};

// Destroys a handle with the function that `kDestroy` names.
template <class Handle, auto kDestroy>
struct Owned {
  explicit Owned(const Context& owner) : context(owner) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() {
    if (handle != VK_NULL_HANDLE) (context.vk.*kDestroy)(context.device, handle, nullptr);
  }

  const Context& context;
  Handle handle = VK_NULL_HANDLE;
};

struct NamedBuffer : DeviceBuffer {
  VkBuffer handle = VK_NULL_HANDLE;
};

inline VkBuffer handle_of(const Binding& binding) { return static_cast<const NamedBuffer*>(binding.buffer)->handle; }

// Memory on the host stays mapped.
class VulkanBuffer final : public NamedBuffer, public HostBuffer {
 public:
  explicit VulkanBuffer(const Context& context) : memory_(context), buffer_(context) {}
  Status allocate(size_t bytes, bool on_host);

 private:
  Owned<VkDeviceMemory, &Functions::FreeMemory> memory_;
  Owned<VkBuffer, &Functions::DestroyBuffer> buffer_;
};

class VulkanPipeline final : public Pipeline {
 public:
  explicit VulkanPipeline(const Context& context) : cache_(context), pipeline_(context) {}
  Status compile(const Specialization& specialization, std::string_view binary);
  std::string binary() const override;
  VkPipeline handle() const { return pipeline_.handle; }

 private:
  Owned<VkPipelineCache, &Functions::DestroyPipelineCache> cache_;
  Owned<VkPipeline, &Functions::DestroyPipeline> pipeline_;
};

// Records command buffers, which last until reset().
class Recorder {
 public:
  explicit Recorder(const Context& context)
      : vk(context.vk), context_(context), descriptors_(context), pool_(context) {}

  // With room for so many dispatches.
  Status create(size_t dispatches);
  Status reset();

  Status begin(VkCommandBufferUsageFlags usage);
  Status end();
  // The one that was last begun.
  VkCommandBuffer buffer() const { return buffers_[used_ - 1]; }

  Status dispatch(const Dispatch& dispatch);
  void copy(const Binding& from, const Binding& to) const;
  // From earlier commands of these stages to later ones of those.
  void barrier(VkPipelineStageFlags from, VkPipelineStageFlags to) const;

 private:
  const Functions& vk;
  const Context& context_;
  Owned<VkDescriptorPool, &Functions::DestroyDescriptorPool> descriptors_;
  Owned<VkCommandPool, &Functions::DestroyCommandPool> pool_;
  std::vector<VkCommandBuffer> buffers_;
  size_t used_ = 0;
  bool has_descriptors_ = false;
};

}  // namespace rp::gpu::vulkan
