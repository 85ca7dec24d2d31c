#include "gpu/vulkan/library.h"

#include <algorithm>

#include "base/system.h"
#include "gpu/drivers.h"

namespace rp::gpu::vulkan {
namespace {

struct Module {
  std::string_view name;
  std::span<const uint32_t> words;
};
#include "modules.inc"

DeviceInfo describe(const VkPhysicalDeviceProperties& properties, uint64_t max_allocation) {
  const VkPhysicalDeviceLimits& limits = properties.limits;
  return {.name = properties.deviceName,
          .driver = format("Vulkan {}.{}, driver {}", VK_VERSION_MAJOR(properties.apiVersion),
                           VK_VERSION_MINOR(properties.apiVersion), properties.driverVersion),
          .kind = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU            ? DeviceKind::kSoftware
                  : properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? DeviceKind::kDiscrete
                                                                                  : DeviceKind::kIntegrated,
          .max_buffer_bytes = std::min<uint64_t>(max_allocation, INT64_MAX),
          .max_binding_bytes = limits.maxStorageBufferRange,
          .max_threads = std::min(limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0])};
}

void add_if_suitable(Library& vk, VkPhysicalDevice handle) {
  VkPhysicalDeviceMaintenance3Properties more{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES};
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &more};
  vk.GetPhysicalDeviceProperties(handle, &all.properties);
  if (all.properties.apiVersion < VK_API_VERSION_1_1) return;
  vk.GetPhysicalDeviceProperties2(handle, &all);
  uint32_t count = 0;
  vk.GetPhysicalDeviceQueueFamilyProperties(handle, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  vk.GetPhysicalDeviceQueueFamilyProperties(handle, &count, families.data());
  for (uint32_t family = 0; family < count; ++family) {
    if ((families[family].queueFlags & VK_QUEUE_COMPUTE_BIT) == 0) continue;
    vk.adapters.push_back({handle, family, describe(all.properties, more.maxMemoryAllocationSize)});
    return;
  }
}

std::string load(Library& vk) {
  SharedLibrary loader;
  if (!loader.open({"libvulkan.so.1", "libvulkan.so"})) return "libvulkan.so.1 is not installed";
  const auto find = reinterpret_cast<PFN_vkGetInstanceProcAddr>(loader.find("vkGetInstanceProcAddr"));
  if (find == nullptr) return "its library lacks vkGetInstanceProcAddr";
  const VkApplicationInfo application{
      .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "Redpoll", .apiVersion = VK_API_VERSION_1_1};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  VkInstance instance = VK_NULL_HANDLE;
  const VkResult made =
      reinterpret_cast<PFN_vkCreateInstance>(find(nullptr, "vkCreateInstance"))(&info, nullptr, &instance);
  if (made != VK_SUCCESS) return format("no Vulkan 1.1 driver is installed (error {})", static_cast<int>(made));
#define RP_LOAD(name)                                                   \
  vk.name = reinterpret_cast<PFN_vk##name>(find(instance, "vk" #name)); \
  if (vk.name == nullptr) return "its library lacks vk" #name;
  RP_VULKAN_FUNCTIONS(RP_LOAD)
#undef RP_LOAD
  constexpr uint32_t kMostDevices = 64;
  VkPhysicalDevice handles[kMostDevices];
  uint32_t count = kMostDevices;
  if (vk.EnumeratePhysicalDevices(instance, &count, handles) < VK_SUCCESS) count = 0;
  for (uint32_t i = 0; i < count; ++i) add_if_suitable(vk, handles[i]);
  return {};
}

}  // namespace

const Library& library() { return load_once<Library, load>(); }

Status check(const char* function, VkResult result) {
  if (result == VK_SUCCESS) return {};
  return call_failed(function, result,
                     result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY);
}

std::span<const uint32_t> spirv_of(std::string_view shader) {
  return std::ranges::find(kModules, shader, &Module::name)->words;
}

}  // namespace rp::gpu::vulkan
