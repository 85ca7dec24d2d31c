// Vulkan's functions, the process's one instance, and its devices.
#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include "gpu/device.h"

// clang-format off
#define RP_VULKAN_FUNCTIONS(X)                                                                                       \
  X(EnumeratePhysicalDevices) X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceProperties2)                         \
  X(GetPhysicalDeviceQueueFamilyProperties) X(GetPhysicalDeviceMemoryProperties) X(CreateDevice) X(DestroyDevice)    \
  X(GetDeviceQueue) X(QueueSubmit) X(CreateBuffer) X(DestroyBuffer) X(GetBufferMemoryRequirements) X(AllocateMemory) \
  X(FreeMemory) X(BindBufferMemory) X(MapMemory) X(CreateDescriptorSetLayout) X(DestroyDescriptorSetLayout)          \
  X(CreatePipelineLayout) X(DestroyPipelineLayout) X(CreateShaderModule) X(DestroyShaderModule)                      \
  X(CreatePipelineCache) X(DestroyPipelineCache) X(GetPipelineCacheData) X(CreateComputePipelines)                   \
  X(DestroyPipeline) X(CreateDescriptorPool) X(DestroyDescriptorPool) X(AllocateDescriptorSets)                      \
  X(UpdateDescriptorSets) X(CreateCommandPool) X(DestroyCommandPool) X(AllocateCommandBuffers)                       \
  X(BeginCommandBuffer) X(EndCommandBuffer) X(CmdCopyBuffer) X(CmdPipelineBarrier) X(CmdBindPipeline)                \
  X(CmdBindDescriptorSets) X(CmdDispatch) X(CreateFence) X(DestroyFence) X(ResetFences) X(GetFenceStatus)            \
  X(WaitForFences)
// clang-format on

#define RP_VULKAN_TRY(function, ...) RP_TRY(check("vk" #function, library().function(__VA_ARGS__)))

namespace rp::gpu::vulkan {

struct Adapter {
  VkPhysicalDevice handle = VK_NULL_HANDLE;
  uint32_t queue_family = 0;
  DeviceInfo info;
};

struct Library {
  std::string problem;  // Why Vulkan is unavailable; empty if it is not.
  std::vector<Adapter> adapters;
#define RP_DECLARE(name) PFN_vk##name name = nullptr;
  RP_VULKAN_FUNCTIONS(RP_DECLARE)
#undef RP_DECLARE
};

const Library& library();

Status check(const char* function, VkResult result);

std::span<const uint32_t> spirv_of(std::string_view shader);

}  // namespace rp::gpu::vulkan
