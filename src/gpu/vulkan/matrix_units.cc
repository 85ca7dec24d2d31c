#include "gpu/vulkan/matrix_units.h"

#include <algorithm>

#include "gpu/vulkan/spirv.h"

namespace rp::gpu::vulkan {
namespace {

constexpr const char* kExtensions[] = {"VK_KHR_cooperative_matrix", VK_KHR_VULKAN_MEMORY_MODEL_EXTENSION_NAME,
                                       VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME,
                                       VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME};

struct MatrixShape {
  VkStructureType type = static_cast<VkStructureType>(1000506001);
  void* next = nullptr;
  std::array<uint32_t, 3> sizes{};
  std::array<uint32_t, 4> types{};  // Of both factors, the summand and the result.
  VkBool32 saturates = VK_FALSE;
  uint32_t scope = 0;
};

bool has_shape(const Adapter& adapter, PFN_vkGetInstanceProcAddr find) {
  constexpr uint32_t kHalf = 0, kFloat = 1, kSubgroup = 3;
  const auto list = reinterpret_cast<VkResult(VKAPI_PTR*)(VkPhysicalDevice, uint32_t*, MatrixShape*)>(
      find(adapter.instance, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR"));
  uint32_t count = 0;
  if (list == nullptr || list(adapter.handle, &count, nullptr) != VK_SUCCESS) return false;
  std::vector<MatrixShape> shapes(count);
  list(adapter.handle, &count, shapes.data());
  return std::ranges::any_of(shapes, [](const MatrixShape& shape) {
    return shape.sizes == std::array{16U, 16U, 16U} && shape.types == std::array{kHalf, kHalf, kFloat, kFloat} &&
           shape.scope == kSubgroup;
  });
}

bool has_subgroups_of_32(const Adapter& adapter) {
  VkPhysicalDeviceSubgroupSizeControlProperties sizes{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
  VkPhysicalDeviceProperties2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &sizes};
  adapter.functions.GetPhysicalDeviceProperties2(adapter.handle, &all);
  return sizes.minSubgroupSize == 32 && sizes.maxSubgroupSize == 32;
}

}  // namespace

bool has_extension(std::span<const VkExtensionProperties> extensions, std::string_view name) {
  return std::ranges::any_of(extensions, [&](const auto& extension) { return name == extension.extensionName; });
}

bool has_matrix_units(const Adapter& adapter, std::span<const VkExtensionProperties> extensions,
                      PFN_vkGetInstanceProcAddr find) {
  const auto offered = [&](const char* name) { return has_extension(extensions, name); };
  return has_spirv("matrix_units") && std::ranges::all_of(kExtensions, offered) && has_subgroups_of_32(adapter) &&
         MatrixFeatures().all_on(adapter) && has_shape(adapter, find);
}

bool MatrixFeatures::all_on(const Adapter& adapter) {
  VkPhysicalDeviceFeatures2 all{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &subgroups_};
  adapter.functions.GetPhysicalDeviceFeatures2(adapter.handle, &all);
  return matrices_.present != VK_FALSE && model_.vulkanMemoryModel != VK_FALSE &&
         model_.vulkanMemoryModelDeviceScope != VK_FALSE && halves_.shaderFloat16 != VK_FALSE &&
         subgroups_.computeFullSubgroups != VK_FALSE;
}

void MatrixFeatures::enable(VkDeviceCreateInfo& info) {
  matrices_.present = model_.vulkanMemoryModel = model_.vulkanMemoryModelDeviceScope = halves_.shaderFloat16 = VK_TRUE;
  subgroups_.computeFullSubgroups = VK_TRUE;
  info.pNext = &subgroups_;
  info.enabledExtensionCount = std::size(kExtensions);
  info.ppEnabledExtensionNames = kExtensions;
}

}  // namespace rp::gpu::vulkan
