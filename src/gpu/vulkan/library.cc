#include "gpu/vulkan/library.h"

#include <algorithm>

#include "base/system.h"
#include "gpu/vulkan/matrix_units.h"

namespace rp::gpu::vulkan {
namespace {

struct Loader {
  PFN_vkGetInstanceProcAddr find = nullptr;
};

std::string open_loader(Loader& loader) {
  SharedLibrary library;
  if (!library.open({"libvulkan.so.1", "libvulkan.so"})) return "libvulkan.so.1 is not installed";
  loader.find = reinterpret_cast<PFN_vkGetInstanceProcAddr>(library.find("vkGetInstanceProcAddr"));
  return loader.find == nullptr ? "its library lacks vkGetInstanceProcAddr" : "";
}

const Loaded<Loader>& loader() { return load_once<Loader, open_loader>(); }

// Returns the problem, if any.
std::string find_functions(VkInstance instance, Functions& vk) {
#define RP_LOAD(name)                                                            \
  vk.name = reinterpret_cast<PFN_vk##name>(loader().find(instance, "vk" #name)); \
  if (vk.name == nullptr) return "the instance lacks vk" #name;
  RP_VULKAN_FUNCTIONS(RP_LOAD)
#undef RP_LOAD
  return {};
}

std::vector<VkQueueFamilyProperties> queue_families(const Adapter& adapter) {
  uint32_t count = 0;
  adapter.functions.GetPhysicalDeviceQueueFamilyProperties(adapter.handle, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  adapter.functions.GetPhysicalDeviceQueueFamilyProperties(adapter.handle, &count, families.data());
  return families;
}

std::vector<VkExtensionProperties> extensions_of(const Adapter& adapter) {
  uint32_t count = 0;
  adapter.functions.EnumerateDeviceExtensionProperties(adapter.handle, nullptr, &count, nullptr);
  std::vector<VkExtensionProperties> extensions(count);
  adapter.functions.EnumerateDeviceExtensionProperties(adapter.handle, nullptr, &count, extensions.data());
  return extensions;
}

// Fills in what follows from the handle and the queue family. Returns whether they are suitable.
bool describe(Adapter& adapter, std::span<const VkExtensionProperties> extensions) {
  const Functions& vk = adapter.functions;
  VkPhysicalDeviceShaderSMBuiltinsPropertiesNV cores{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV};
  VkPhysicalDeviceMaintenance3Properties more{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES,
      has_extension(extensions, VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME) ? &cores : nullptr};
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &more};
  const VkPhysicalDeviceProperties& properties = all.properties;
  vk.GetPhysicalDeviceProperties(adapter.handle, &all.properties);
  const std::vector<VkQueueFamilyProperties> families = queue_families(adapter);
  if (properties.apiVersion < VK_API_VERSION_1_1 || adapter.queue_family >= families.size()) return false;
  const VkQueueFamilyProperties& family = families[adapter.queue_family];
  vk.GetPhysicalDeviceProperties2(adapter.handle, &all);
  const VkPhysicalDeviceLimits& limits = properties.limits;
  adapter.seconds_per_tick = family.timestampValidBits != 0 ? 1e-9 * static_cast<double>(limits.timestampPeriod) : 0;
  adapter.info = {.name = properties.deviceName,
                  .driver = format("Vulkan {}.{}, driver {}", VK_VERSION_MAJOR(properties.apiVersion),
                                   VK_VERSION_MINOR(properties.apiVersion), properties.driverVersion),
                  .kind = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU            ? DeviceKind::kSoftware
                          : properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? DeviceKind::kDiscrete
                                                                                          : DeviceKind::kIntegrated,
                  .max_buffer_bytes = std::min<uint64_t>(more.maxMemoryAllocationSize, INT64_MAX),
                  .max_binding_bytes = limits.maxStorageBufferRange,
                  .max_threads = std::min(limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0]),
                  .max_shared_bytes = limits.maxComputeSharedMemorySize,
                  .cores = cores.shaderSMCount};
  return (family.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0;
}

std::string find_adapters(std::vector<Adapter>& found) {
  if (!loader().problem.empty()) return loader().problem;
  const VkApplicationInfo application{
      .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "Redpoll", .apiVersion = VK_API_VERSION_1_1};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  VkInstance instance = VK_NULL_HANDLE;
  const VkResult made =
      reinterpret_cast<PFN_vkCreateInstance>(loader().find(nullptr, "vkCreateInstance"))(&info, nullptr, &instance);
  if (made != VK_SUCCESS) return format("no Vulkan 1.1 driver is installed (error {})", static_cast<int>(made));
  Functions vk;
  if (std::string problem = find_functions(instance, vk); !problem.empty()) return problem;
  constexpr uint32_t kMostDevices = 64;
  VkPhysicalDevice handles[kMostDevices];
  uint32_t count = kMostDevices;
  if (vk.EnumeratePhysicalDevices(instance, &count, handles) < VK_SUCCESS) count = 0;
  for (VkPhysicalDevice handle : std::span(handles, count)) {
    Adapter adapter{vk, instance, handle};
    const std::vector<VkQueueFamilyProperties> families = queue_families(adapter);
    const auto computes = [](const auto& family) { return (family.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0; };
    adapter.queue_family = static_cast<uint32_t>(std::ranges::find_if(families, computes) - families.begin());
    const std::vector<VkExtensionProperties> extensions = extensions_of(adapter);
    if (!describe(adapter, extensions)) continue;
    adapter.info.has_matrix_units = has_matrix_units(adapter, extensions, loader().find);
    found.push_back(std::move(adapter));
  }
  return {};
}

}  // namespace

const Loaded<std::vector<Adapter>>& adapters() { return load_once<std::vector<Adapter>, find_adapters>(); }

Status describe_foreign(const ForeignDevice& foreign, Adapter& adapter) {
  RP_TRY(loader().status());
  const std::string problem = find_functions(static_cast<VkInstance>(foreign.instance), adapter.functions);
  if (!problem.empty()) return invalid_argument("{}; create it for Vulkan 1.1", problem);
  adapter.instance = static_cast<VkInstance>(foreign.instance);
  adapter.handle = static_cast<VkPhysicalDevice>(foreign.physical_device);
  adapter.queue_family = foreign.queue_family;
  const std::vector<VkExtensionProperties> extensions = extensions_of(adapter);
  if (!describe(adapter, extensions)) {
    return invalid_argument("queue family {} can't compute, or the device is older than Vulkan 1.1; pass another",
                            foreign.queue_family);
  }
  adapter.info.has_matrix_units = foreign.has_matrix_features && has_matrix_units(adapter, extensions, loader().find);
  return {};
}

Status share_device(const Adapter& adapter, std::shared_ptr<SharedDevice>& device) {
  static constinit std::mutex mutex;
  const std::lock_guard lock(mutex);
  device = adapter.device;
  if (device && !device->has_failed) return {};
  const Functions& vk = adapter.functions;
  const float priority = 0.5F;
  const VkDeviceQueueCreateInfo queue{
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, adapter.queue_family, 1, &priority};
  VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, nullptr, 0, 1, &queue};
  MatrixFeatures features;
  if (adapter.info.has_matrix_units) features.enable(info);
  device = std::make_shared<SharedDevice>();
  device->destroy = vk.DestroyDevice;
  RP_VULKAN_TRY(CreateDevice, adapter.handle, &info, nullptr, &device->handle);
  adapter.device = device;
  return {};
}

Status check(const char* function, VkResult result) {
  if (result == VK_SUCCESS) return {};
  return call_failed(function, result,
                     result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY);
}

}  // namespace rp::gpu::vulkan
