// The drivers, and what they have in common.
#pragma once

#include "gpu/device.h"

namespace rp::gpu {

// Each is defined only if the build has found its API's headers.
Driver vulkan_driver();
Driver opencl_driver();
Driver gles_driver();

// `kLibrary` gives an API's `problem` and `adapters`, and `ApiDevice` opens one of those.
template <auto kLibrary, class ApiDevice>
Driver driver_over() {
  const auto list = [](std::vector<DeviceInfo>& devices) {
    for (const auto& adapter : kLibrary().adapters) devices.push_back(adapter.info);
    return kLibrary().problem.empty() ? Status() : unsupported("{}", kLibrary().problem);
  };
  const auto open = [](size_t index, std::unique_ptr<Device>& device) {
    device = std::make_unique<ApiDevice>();
    return static_cast<ApiDevice&>(*device).open(kLibrary().adapters[index]);
  };
  return {list, open};
}

// Loads an API's library on first use, and never unloads it. `kLoad` returns the problem, if any.
template <class Library, std::string (*kLoad)(Library&)>
const Library& load_once() {
  static const Library* const loaded = [] {
    auto* library = new Library;
    library->problem = kLoad(*library);
    return library;
  }();
  return *loaded;
}

}  // namespace rp::gpu
