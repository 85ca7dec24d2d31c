// A command list is one command buffer, recorded once, with its transfers through a staging buffer that stays mapped.
#include <chrono>
#include <cstring>

#include "gpu/drivers.h"
#include "gpu/vulkan/library.h"

namespace rp::gpu::vulkan {
namespace {

// What all objects of a device need.
struct Context {
  VkDevice device = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;
  uint32_t queue_family = 0;
  bool polls = false;
  VkPhysicalDeviceMemoryProperties memory{};
  VkDescriptorSetLayout set_layout = VK_NULL_HANDLE;
  VkPipelineLayout pipeline_layout = VK_NULL_HANDLE;
};

// Destroys a handle with the function that `kDestroy` names.
template <class Handle, auto kDestroy>
struct Owned {
  explicit Owned(const Context& context) : device(context.device) {}
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { (library().*kDestroy)(device, handle, nullptr); }

  VkDevice device;
  Handle handle = VK_NULL_HANDLE;
};

VkDescriptorType descriptor_type(uint32_t slot) {
  return slot == Dispatch::kParameters ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

class VulkanBuffer final : public DeviceBuffer {
 public:
  explicit VulkanBuffer(const Context& context) : context_(context), memory_(context), buffer_(context) {}

  Status allocate(size_t bytes, bool on_host) {
    const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                  .size = std::max<size_t>(bytes, 1),
                                  .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                           VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT};
    RP_VULKAN_TRY(CreateBuffer, context_.device, &info, nullptr, &buffer_.handle);
    VkMemoryRequirements needs;
    library().GetBufferMemoryRequirements(context_.device, buffer_.handle, &needs);
    // Reading memory that isn't cached is slow, but only the uncached kind is sure to exist.
    constexpr VkFlags kMapped = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    uint32_t type = find_type(
        needs, on_host ? kMapped | VK_MEMORY_PROPERTY_HOST_CACHED_BIT : VkFlags{VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT});
    if (type == context_.memory.memoryTypeCount) type = find_type(needs, kMapped);
    const VkMemoryAllocateInfo request{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, type};
    RP_VULKAN_TRY(AllocateMemory, context_.device, &request, nullptr, &memory_.handle);
    RP_VULKAN_TRY(BindBufferMemory, context_.device, buffer_.handle, memory_.handle, 0);
    if (on_host) RP_VULKAN_TRY(MapMemory, context_.device, memory_.handle, 0, VK_WHOLE_SIZE, 0, &mapped_);
    return {};
  }

  VkBuffer handle() const { return buffer_.handle; }
  std::byte* mapped() const { return static_cast<std::byte*>(mapped_); }

 private:
  uint32_t find_type(const VkMemoryRequirements& needs, VkFlags flags) const {
    uint32_t type = 0;
    while (type < context_.memory.memoryTypeCount &&
           ((needs.memoryTypeBits >> type & 1U) == 0 ||
            (context_.memory.memoryTypes[type].propertyFlags & flags) != flags)) {
      ++type;
    }
    return type;
  }

  const Context& context_;
  Owned<VkDeviceMemory, &Library::FreeMemory> memory_;
  Owned<VkBuffer, &Library::DestroyBuffer> buffer_;
  void* mapped_ = nullptr;
};

VkBuffer handle_of(const DeviceBuffer* buffer) { return static_cast<const VulkanBuffer*>(buffer)->handle(); }

class VulkanPipeline final : public Pipeline {
 public:
  explicit VulkanPipeline(const Context& context) : context_(context), cache_(context), pipeline_(context) {}

  Status compile(const Specialization& specialization, std::string_view binary) {
    const std::span<const uint32_t> code = spirv_of(specialization.shader);
    const VkShaderModuleCreateInfo source{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size_bytes(),
                                          code.data()};
    Owned<VkShaderModule, &Library::DestroyShaderModule> shader(context_);
    RP_VULKAN_TRY(CreateShaderModule, context_.device, &source, nullptr, &shader.handle);
    const VkPipelineCacheCreateInfo cached{VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO, nullptr, 0, binary.size(),
                                           binary.data()};
    RP_VULKAN_TRY(CreatePipelineCache, context_.device, &cached, nullptr, &cache_.handle);
    VkSpecializationMapEntry entries[Specialization::kCount];
    for (uint32_t i = 0; i < Specialization::kCount; ++i) entries[i] = {i, 4 * i, 4};
    const VkSpecializationInfo constants{Specialization::kCount, entries, sizeof(specialization.values),
                                         specialization.values.data()};
    const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                           .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0,
                                                     VK_SHADER_STAGE_COMPUTE_BIT, shader.handle, "main", &constants},
                                           .layout = context_.pipeline_layout};
    RP_VULKAN_TRY(CreateComputePipelines, context_.device, cache_.handle, 1, &info, nullptr, &pipeline_.handle);
    return {};
  }

  std::string binary() const override {
    size_t size = 0;
    if (library().GetPipelineCacheData(context_.device, cache_.handle, &size, nullptr) != VK_SUCCESS) return {};
    std::string bytes(size, '\0');
    if (library().GetPipelineCacheData(context_.device, cache_.handle, &size, bytes.data()) != VK_SUCCESS) return {};
    return bytes.substr(0, size);
  }

  VkPipeline handle() const { return pipeline_.handle; }

 private:
  const Context& context_;
  Owned<VkPipelineCache, &Library::DestroyPipelineCache> cache_;
  Owned<VkPipeline, &Library::DestroyPipeline> pipeline_;
};

class VulkanCommandList final : public CommandList {
 public:
  VulkanCommandList(const Context& context, const Commands& commands)
      : context_(context),
        commands_(commands),
        staging_(context),
        descriptors_(context),
        pool_(context),
        fence_(context) {}

  Status record() {
    RP_TRY(begin());
    // The staging buffer holds the uploads, then the downloads.
    VkDeviceSize staged = 0;
    wait_for_earlier_commands();
    for (const Transfer& upload : commands_.uploads) {
      const VkBufferCopy region{std::exchange(staged, staged + upload.bytes), upload.offset, upload.bytes};
      library().CmdCopyBuffer(buffer_, staging_.handle(), handle_of(commands_.arena), 1, &region);
    }
    wait_for_earlier_commands();
    for (const Dispatch& dispatch : commands_.dispatches) RP_TRY(add(dispatch));
    wait_for_earlier_commands();
    for (const Transfer& download : commands_.downloads) {
      const VkBufferCopy region{download.offset, std::exchange(staged, staged + download.bytes), download.bytes};
      library().CmdCopyBuffer(buffer_, handle_of(commands_.arena), staging_.handle(), 1, &region);
    }
    barrier(VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT, VK_PIPELINE_STAGE_HOST_BIT,
            VK_ACCESS_HOST_READ_BIT);
    RP_VULKAN_TRY(EndCommandBuffer, buffer_);
    return {};
  }

  Status run() override {
    std::byte* staged = staging_.mapped();
    for (const Transfer& upload : commands_.uploads) {
      std::memcpy(std::exchange(staged, staged + upload.bytes), *upload.host, upload.bytes);
    }
    const VkSubmitInfo submission{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &buffer_};
    RP_VULKAN_TRY(ResetFences, context_.device, 1, &fence_.handle);
    RP_VULKAN_TRY(QueueSubmit, context_.queue, 1, &submission, fence_.handle);
    RP_TRY(wait());
    for (const Transfer& download : commands_.downloads) {
      std::memcpy(*download.host, std::exchange(staged, staged + download.bytes), download.bytes);
    }
    return {};
  }

 private:
  Status begin() {
    RP_TRY(staging_.allocate(total_bytes(commands_.uploads) + total_bytes(commands_.downloads), true));
    const auto sets = static_cast<uint32_t>(std::max<size_t>(commands_.dispatches.size(), 1));
    const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, sets * (Dispatch::kSlotCount - 1)},
                                          {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, sets}};
    const VkDescriptorPoolCreateInfo descriptors{
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, sets, 2, sizes};
    RP_VULKAN_TRY(CreateDescriptorPool, context_.device, &descriptors, nullptr, &descriptors_.handle);
    const VkFenceCreateInfo fence{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    RP_VULKAN_TRY(CreateFence, context_.device, &fence, nullptr, &fence_.handle);
    const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0, context_.queue_family};
    RP_VULKAN_TRY(CreateCommandPool, context_.device, &pool, nullptr, &pool_.handle);
    const VkCommandBufferAllocateInfo request{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool_.handle,
                                              VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    RP_VULKAN_TRY(AllocateCommandBuffers, context_.device, &request, &buffer_);
    const VkCommandBufferBeginInfo start{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    RP_VULKAN_TRY(BeginCommandBuffer, buffer_, &start);
    return {};
  }

  void barrier(VkFlags from_stage, VkFlags from_access, VkFlags to_stage, VkFlags to_access) {
    const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, from_access, to_access};
    library().CmdPipelineBarrier(buffer_, from_stage, to_stage, 0, 1, &memory, 0, nullptr, 0, nullptr);
  }

  void wait_for_earlier_commands() {
    constexpr VkFlags kStages = VK_PIPELINE_STAGE_TRANSFER_BIT | VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
    constexpr VkFlags kWrites = VK_ACCESS_TRANSFER_WRITE_BIT | VK_ACCESS_SHADER_WRITE_BIT;
    barrier(kStages, kWrites, kStages,
            kWrites | VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_UNIFORM_READ_BIT);
  }

  Status add(const Dispatch& dispatch) {
    const VkDescriptorSetAllocateInfo request{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                              descriptors_.handle, 1, &context_.set_layout};
    VkDescriptorSet set = VK_NULL_HANDLE;
    RP_VULKAN_TRY(AllocateDescriptorSets, context_.device, &request, &set);
    for (uint32_t slot = 0; slot < Dispatch::kSlotCount; ++slot) {
      const auto& [buffer, offset, bytes] = dispatch.bindings[slot];
      const VkDescriptorBufferInfo range{handle_of(buffer), offset, bytes};
      const VkWriteDescriptorSet write{
          VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr, set, slot, 0, 1, descriptor_type(slot), nullptr, &range};
      library().UpdateDescriptorSets(context_.device, 1, &write, 0, nullptr);
    }
    if (dispatch.waits) {
      barrier(VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
              VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT);
    }
    library().CmdBindPipeline(buffer_, VK_PIPELINE_BIND_POINT_COMPUTE,
                              static_cast<const VulkanPipeline*>(dispatch.pipeline)->handle());
    library().CmdBindDescriptorSets(buffer_, VK_PIPELINE_BIND_POINT_COMPUTE, context_.pipeline_layout, 0, 1, &set, 0,
                                    nullptr);
    library().CmdDispatch(buffer_, dispatch.groups[0], dispatch.groups[1], 1);
    return {};
  }

  // Waking from a blocking wait takes as long as a dozen small dispatches.
  Status wait() {
    const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(2);
    while (context_.polls && std::chrono::steady_clock::now() < end) {
      const VkResult state = library().GetFenceStatus(context_.device, fence_.handle);
      if (state != VK_NOT_READY) return check("vkGetFenceStatus", state);
    }
    RP_VULKAN_TRY(WaitForFences, context_.device, 1, &fence_.handle, VK_TRUE, UINT64_MAX);
    return {};
  }

  const Context& context_;
  const Commands& commands_;
  VulkanBuffer staging_;
  Owned<VkDescriptorPool, &Library::DestroyDescriptorPool> descriptors_;
  Owned<VkCommandPool, &Library::DestroyCommandPool> pool_;
  Owned<VkFence, &Library::DestroyFence> fence_;
  VkCommandBuffer buffer_ = VK_NULL_HANDLE;
};

class VulkanDevice final : public Device {
 public:
  ~VulkanDevice() override {
    if (context_.device == VK_NULL_HANDLE) return;
    library().DestroyPipelineLayout(context_.device, context_.pipeline_layout, nullptr);
    library().DestroyDescriptorSetLayout(context_.device, context_.set_layout, nullptr);
    library().DestroyDevice(context_.device, nullptr);
  }

  Status open(const Adapter& adapter) {
    const float priority = 0.5F;
    const VkDeviceQueueCreateInfo queue{
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, adapter.queue_family, 1, &priority};
    const VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, nullptr, 0, 1, &queue};
    RP_VULKAN_TRY(CreateDevice, adapter.handle, &info, nullptr, &context_.device);
    context_.queue_family = adapter.queue_family;
    // Elsewhere, polling would take the battery, or the very cores that do the work.
    context_.polls = adapter.info.kind == DeviceKind::kDiscrete;
    library().GetDeviceQueue(context_.device, adapter.queue_family, 0, &context_.queue);
    library().GetPhysicalDeviceMemoryProperties(adapter.handle, &context_.memory);
    VkDescriptorSetLayoutBinding slots[Dispatch::kSlotCount];
    for (uint32_t i = 0; i < Dispatch::kSlotCount; ++i)
      slots[i] = {i, descriptor_type(i), 1, VK_SHADER_STAGE_COMPUTE_BIT};
    const VkDescriptorSetLayoutCreateInfo set{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0,
                                              Dispatch::kSlotCount, slots};
    RP_VULKAN_TRY(CreateDescriptorSetLayout, context_.device, &set, nullptr, &context_.set_layout);
    const VkPipelineLayoutCreateInfo layout{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1,
                                            &context_.set_layout};
    RP_VULKAN_TRY(CreatePipelineLayout, context_.device, &layout, nullptr, &context_.pipeline_layout);
    return {};
  }

  Status make_buffer(size_t bytes, const std::byte* contents, std::unique_ptr<DeviceBuffer>& buffer) override {
    buffer = std::make_unique<VulkanBuffer>(context_);
    RP_TRY(static_cast<VulkanBuffer&>(*buffer).allocate(bytes, false));
    if (contents == nullptr) return {};
    void* const host = const_cast<std::byte*>(contents);
    const Commands upload{buffer.get(), {{&host, 0, bytes}}};
    VulkanCommandList list(context_, upload);
    RP_TRY(list.record());
    return list.run();
  }

  Status make_pipeline(const Specialization& specialization, std::string_view binary,
                       std::unique_ptr<Pipeline>& pipeline) override {
    pipeline = std::make_unique<VulkanPipeline>(context_);
    return static_cast<VulkanPipeline&>(*pipeline).compile(specialization, binary);
  }

  Status record(const Commands& commands, std::unique_ptr<CommandList>& list) override {
    list = std::make_unique<VulkanCommandList>(context_, commands);
    return static_cast<VulkanCommandList&>(*list).record();
  }

 private:
  Context context_;
};

}  // namespace
}  // namespace rp::gpu::vulkan

rp::gpu::Driver rp::gpu::vulkan_driver() { return driver_over<vulkan::library, vulkan::VulkanDevice>(); }
