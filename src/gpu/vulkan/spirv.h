#pragma once

#include <span>
#include <vector>

#include "gpu/shader.h"

namespace rp::gpu::vulkan {

bool has_spirv(std::string_view shader);

// A shader's code, without the functions that these values of its constants never call. Drivers would inline them all
// before they look at a constant, which takes most of their time.
std::vector<uint32_t> spirv_of(std::string_view shader, std::span<const int32_t> constants);

}  // namespace rp::gpu::vulkan
