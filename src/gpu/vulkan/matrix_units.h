// VK_KHR_cooperative_matrix, spelt out because Debian 12's headers predate it.
#pragma once

#include "gpu/vulkan/library.h"

namespace rp::gpu::vulkan {

bool has_extension(std::span<const VkExtensionProperties> extensions, std::string_view name);

// Whether both the device and this build have what shaders/matrix_units.comp needs.
bool has_matrix_units(const Adapter& adapter, std::span<const VkExtensionProperties> extensions,
                      PFN_vkGetInstanceProcAddr find);

// A chain of the features that the shader needs.
class MatrixFeatures {
 public:
  MatrixFeatures() = default;
  MatrixFeatures(const MatrixFeatures&) = delete;
  MatrixFeatures& operator=(const MatrixFeatures&) = delete;

  bool all_on(const Adapter& adapter);
  // `info` then points into this.
  void enable(VkDeviceCreateInfo& info);

 private:
  struct {
    VkStructureType type = static_cast<VkStructureType>(1000506000);
    void* next = nullptr;
    VkBool32 present = VK_FALSE;
    VkBool32 robust = VK_FALSE;
  } matrices_;
  VkPhysicalDeviceVulkanMemoryModelFeatures model_{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES,
                                                   &matrices_};
  VkPhysicalDeviceShaderFloat16Int8Features halves_{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES,
                                                    &model_};
  VkPhysicalDeviceSubgroupSizeControlFeatures subgroups_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES, &halves_};
};

}  // namespace rp::gpu::vulkan
