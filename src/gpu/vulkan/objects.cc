#include "gpu/vulkan/objects.h"

#include <algorithm>

#include "gpu/vulkan/spirv.h"

namespace rp::gpu::vulkan {
namespace {

VkDescriptorType descriptor_type(uint32_t slot) {
  return slot == Dispatch::kParameters ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

// The count of types if there is none.
uint32_t find_memory_type(const VkPhysicalDeviceMemoryProperties& memory, uint32_t allowed, VkFlags flags) {
  uint32_t type = 0;
  while (type < memory.memoryTypeCount &&
         ((allowed >> type & 1U) == 0 || (memory.memoryTypes[type].propertyFlags & flags) != flags)) {
    ++type;
  }
  return type;
}

VkAccessFlags access_of(VkPipelineStageFlags stages, bool reads_too) {
  const auto at = [&](VkPipelineStageFlags stage, VkAccessFlags writes, VkAccessFlags reads) {
    return (stages & stage) != 0 ? writes | (reads_too ? reads : 0) : 0;
  };
  return at(VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_ACCESS_SHADER_WRITE_BIT, VK_ACCESS_SHADER_READ_BIT) |
         at(VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT, VK_ACCESS_TRANSFER_READ_BIT) |
         at(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_WRITE_BIT, VK_ACCESS_MEMORY_READ_BIT) |
         at(VK_PIPELINE_STAGE_HOST_BIT, 0, VK_ACCESS_HOST_READ_BIT);
}

}  // namespace

Context::~Context() {
  if (device == VK_NULL_HANDLE) return;
  vk.DestroyPipelineLayout(device, pipeline_layout, nullptr);
  vk.DestroyDescriptorSetLayout(device, set_layout, nullptr);
}

Status Context::open(const Adapter& adapter, VkDevice foreign) {
  vk = adapter.functions;
  queue_family = adapter.queue_family;
  if (foreign == VK_NULL_HANDLE) RP_TRY(share_device(adapter, own));
  device = own ? own->handle : foreign;
  vk.GetPhysicalDeviceMemoryProperties(adapter.handle, &memory);
  VkDescriptorSetLayoutBinding slots[Dispatch::kSlotCount];
  for (uint32_t i = 0; i < Dispatch::kSlotCount; ++i)
    slots[i] = {i, descriptor_type(i), 1, VK_SHADER_STAGE_COMPUTE_BIT};
  const VkDescriptorSetLayoutCreateInfo set{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0,
                                            Dispatch::kSlotCount, slots};
  RP_VULKAN_TRY(CreateDescriptorSetLayout, device, &set, nullptr, &set_layout);
  const VkPipelineLayoutCreateInfo layout{VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set_layout};
  RP_VULKAN_TRY(CreatePipelineLayout, device, &layout, nullptr, &pipeline_layout);
  return {};
}

Status VulkanBuffer::allocate(size_t bytes, bool on_host) {
  const Context& context = buffer_.context;
  const Functions& vk = context.vk;
  const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                .size = std::max<size_t>(bytes, 1),
                                .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                         VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT};
  RP_VULKAN_TRY(CreateBuffer, context.device, &info, nullptr, &buffer_.handle);
  handle = buffer_.handle;
  VkMemoryRequirements needs;
  vk.GetBufferMemoryRequirements(context.device, handle, &needs);
  // Reading memory that isn't cached is slow, but only the uncached kind is sure to exist.
  constexpr VkFlags kMapped = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  const VkFlags best =
      on_host ? kMapped | VK_MEMORY_PROPERTY_HOST_CACHED_BIT : VkFlags{VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
  uint32_t type = find_memory_type(context.memory, needs.memoryTypeBits, best);
  if (type == context.memory.memoryTypeCount) type = find_memory_type(context.memory, needs.memoryTypeBits, kMapped);
  const VkMemoryAllocateInfo request{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, type};
  RP_VULKAN_TRY(AllocateMemory, context.device, &request, nullptr, &memory_.handle);
  RP_VULKAN_TRY(BindBufferMemory, context.device, handle, memory_.handle, 0);
  if (!on_host) return {};
  void* mapped = nullptr;
  RP_VULKAN_TRY(MapMemory, context.device, memory_.handle, 0, VK_WHOLE_SIZE, 0, &mapped);
  memory = {static_cast<std::byte*>(mapped), bytes};
  return {};
}

Status VulkanPipeline::compile(const Specialization& specialization, std::string_view binary) {
  const Context& context = pipeline_.context;
  const Functions& vk = context.vk;
  const auto values = specialization.constants();
  const std::vector<uint32_t> code = spirv_of(specialization.shader, values);
  const VkShaderModuleCreateInfo source{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, 4 * code.size(),
                                        code.data()};
  Owned<VkShaderModule, &Functions::DestroyShaderModule> shader(context);
  RP_VULKAN_TRY(CreateShaderModule, context.device, &source, nullptr, &shader.handle);
  const VkPipelineCacheCreateInfo cached{VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO, nullptr, 0, binary.size(),
                                         binary.data()};
  RP_VULKAN_TRY(CreatePipelineCache, context.device, &cached, nullptr, &cache_.handle);
  VkSpecializationMapEntry entries[std::tuple_size_v<decltype(values)>];
  for (uint32_t i = 0; i < values.size(); ++i) entries[i] = {i, 4 * i, 4};
  const VkSpecializationInfo constants{std::size(entries), entries, sizeof(values), values.data()};
  const VkFlags flags =
      specialization.shader == "matrix_units" ? VkFlags{VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT} : 0;
  const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                         .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, flags,
                                                   VK_SHADER_STAGE_COMPUTE_BIT, shader.handle, "main", &constants},
                                         .layout = context.pipeline_layout};
  RP_VULKAN_TRY(CreateComputePipelines, context.device, cache_.handle, 1, &info, nullptr, &pipeline_.handle);
  return {};
}

std::string VulkanPipeline::binary() const {
  const Context& context = cache_.context;
  size_t size = 0;
  if (context.vk.GetPipelineCacheData(context.device, cache_.handle, &size, nullptr) != VK_SUCCESS) return {};
  std::string bytes(size, '\0');
  if (context.vk.GetPipelineCacheData(context.device, cache_.handle, &size, bytes.data()) != VK_SUCCESS) return {};
  return bytes.substr(0, size);
}

Status Recorder::create(size_t dispatches) {
  const auto sets = static_cast<uint32_t>(std::max<size_t>(dispatches, 1));
  const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, sets * (Dispatch::kSlotCount - 1)},
                                        {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, sets}};
  const VkDescriptorPoolCreateInfo descriptors{
      VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, sets, 2, sizes};
  RP_VULKAN_TRY(CreateDescriptorPool, context_.device, &descriptors, nullptr, &descriptors_.handle);
  const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0, context_.queue_family};
  RP_VULKAN_TRY(CreateCommandPool, context_.device, &pool, nullptr, &pool_.handle);
  return {};
}

Status Recorder::reset() {
  if (std::exchange(has_descriptors_, false))
    RP_VULKAN_TRY(ResetDescriptorPool, context_.device, descriptors_.handle, 0);
  if (std::exchange(used_, 0) != 0) RP_VULKAN_TRY(ResetCommandPool, context_.device, pool_.handle, 0);
  return {};
}

Status Recorder::begin(VkCommandBufferUsageFlags usage) {
  if (used_ == buffers_.size()) {
    const VkCommandBufferAllocateInfo request{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool_.handle,
                                              VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkCommandBuffer made = VK_NULL_HANDLE;
    RP_VULKAN_TRY(AllocateCommandBuffers, context_.device, &request, &made);
    buffers_.push_back(made);
  }
  const VkCommandBufferBeginInfo start{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr, usage};
  RP_VULKAN_TRY(BeginCommandBuffer, buffers_[used_++], &start);
  return {};
}

Status Recorder::end() { return check("vkEndCommandBuffer", vk.EndCommandBuffer(buffer())); }

Status Recorder::dispatch(const Dispatch& dispatch) {
  const VkDescriptorSetAllocateInfo request{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                            descriptors_.handle, 1, &context_.set_layout};
  VkDescriptorSet set = VK_NULL_HANDLE;
  RP_VULKAN_TRY(AllocateDescriptorSets, context_.device, &request, &set);
  has_descriptors_ = true;
  VkDescriptorBufferInfo ranges[Dispatch::kSlotCount];
  VkWriteDescriptorSet writes[Dispatch::kSlotCount];
  for (uint32_t slot = 0; slot < Dispatch::kSlotCount; ++slot) {
    const Binding& binding = dispatch.bindings[slot];
    ranges[slot] = {handle_of(binding), binding.offset, binding.bytes};
    writes[slot] = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                    nullptr,
                    set,
                    slot,
                    0,
                    1,
                    descriptor_type(slot),
                    nullptr,
                    &ranges[slot]};
  }
  vk.UpdateDescriptorSets(context_.device, Dispatch::kSlotCount, writes, 0, nullptr);
  vk.CmdBindPipeline(buffer(), VK_PIPELINE_BIND_POINT_COMPUTE,
                     static_cast<const VulkanPipeline*>(dispatch.pipeline)->handle());
  vk.CmdBindDescriptorSets(buffer(), VK_PIPELINE_BIND_POINT_COMPUTE, context_.pipeline_layout, 0, 1, &set, 0, nullptr);
  vk.CmdDispatch(buffer(), dispatch.groups[0], dispatch.groups[1], 1);
  return {};
}

void Recorder::copy(const Binding& from, const Binding& to) const {
  const VkBufferCopy region{from.offset, to.offset, to.bytes};
  vk.CmdCopyBuffer(buffer(), handle_of(from), handle_of(to), 1, &region);
}

void Recorder::barrier(VkPipelineStageFlags from, VkPipelineStageFlags to) const {
  // Only transfers write uniforms.
  const bool uniforms =
      (from & VK_PIPELINE_STAGE_TRANSFER_BIT) != 0 && (to & VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT) != 0;
  const VkMemoryBarrier memory{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, access_of(from, false),
                               access_of(to, true) | (uniforms ? VkAccessFlags{VK_ACCESS_UNIFORM_READ_BIT} : 0)};
  vk.CmdPipelineBarrier(buffer(), from, to, 0, 1, &memory, 0, nullptr, 0, nullptr);
}

}  // namespace rp::gpu::vulkan
