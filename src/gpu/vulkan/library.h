// Vulkan's functions, the process's one instance, and its devices.
#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <atomic>
#include <mutex>

#include "gpu/drivers.h"

// clang-format off
#define RP_VULKAN_FUNCTIONS(X)                                                                                       \
  X(EnumeratePhysicalDevices) X(EnumerateDeviceExtensionProperties) X(GetPhysicalDeviceProperties)                   \
  X(GetPhysicalDeviceProperties2) X(GetPhysicalDeviceFeatures2) X(GetPhysicalDeviceQueueFamilyProperties)            \
  X(GetPhysicalDeviceMemoryProperties) X(CreateDevice) X(DestroyDevice)                                              \
  X(GetDeviceQueue) X(QueueSubmit) X(CreateBuffer) X(DestroyBuffer) X(GetBufferMemoryRequirements) X(AllocateMemory) \
  X(FreeMemory) X(BindBufferMemory) X(MapMemory) X(CreateDescriptorSetLayout) X(DestroyDescriptorSetLayout)          \
  X(CreatePipelineLayout) X(DestroyPipelineLayout) X(CreateShaderModule) X(DestroyShaderModule)                      \
  X(CreatePipelineCache) X(DestroyPipelineCache) X(GetPipelineCacheData) X(CreateComputePipelines)                   \
  X(DestroyPipeline) X(CreateDescriptorPool) X(DestroyDescriptorPool) X(ResetDescriptorPool)                         \
  X(AllocateDescriptorSets) X(UpdateDescriptorSets) X(CreateCommandPool) X(DestroyCommandPool) X(ResetCommandPool)   \
  X(AllocateCommandBuffers) X(BeginCommandBuffer) X(EndCommandBuffer) X(CmdCopyBuffer) X(CmdPipelineBarrier)         \
  X(CmdBindPipeline) X(CmdBindDescriptorSets) X(CmdDispatch) X(CreateFence) X(DestroyFence) X(ResetFences)           \
  X(GetFenceStatus) X(WaitForFences) X(CreateQueryPool) X(DestroyQueryPool) X(CmdResetQueryPool)                     \
  X(CmdWriteTimestamp) X(GetQueryPoolResults)
// clang-format on

// Where `vk` is a Functions.
#define RP_VULKAN_TRY(function, ...) RP_TRY(check("vk" #function, vk.function(__VA_ARGS__)))

namespace rp::gpu::vulkan {

// Those of one instance.
struct Functions {
#define RP_DECLARE(name) PFN_vk##name name = nullptr;
  RP_VULKAN_FUNCTIONS(RP_DECLARE)
#undef RP_DECLARE
};

struct SharedDevice;

struct Adapter {
  Functions functions;
  VkInstance instance = VK_NULL_HANDLE;
  VkPhysicalDevice handle = VK_NULL_HANDLE;
  uint32_t queue_family = 0;
  double seconds_per_tick = 0;  // 0 if the queue has no clock.
  DeviceInfo info;
  mutable std::shared_ptr<SharedDevice> device;
};

const Loaded<std::vector<Adapter>>& adapters();

// With only those optional features that the application says it has enabled.
Status describe_foreign(const ForeignDevice& foreign, Adapter& adapter);

// Creating a device takes longer than loading a model, so runners share one, and the process keeps it until it fails.
struct SharedDevice {
  SharedDevice() = default;
  SharedDevice(const SharedDevice&) = delete;
  SharedDevice& operator=(const SharedDevice&) = delete;
  ~SharedDevice() {
    if (handle != VK_NULL_HANDLE) destroy(handle, nullptr);
  }

  VkDevice handle = VK_NULL_HANDLE;
  PFN_vkDestroyDevice destroy = nullptr;
  std::mutex queue;
  std::atomic<bool> has_failed = false;
};

// With the features that the adapter's info promises.
Status share_device(const Adapter& adapter, std::shared_ptr<SharedDevice>& device);

Status check(const char* function, VkResult result);

}  // namespace rp::gpu::vulkan
