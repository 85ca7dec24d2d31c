// The drivers, and what they have in common.
#pragma once

#include <chrono>

#include "gpu/device.h"

namespace rp::gpu {

// Each is defined only if the build has found its API's headers.
Driver vulkan_driver();
Driver opencl_driver();
Driver gles_driver();

// An API's functions, or its devices, with the reason if there are none.
template <class T>
struct Loaded : T {
  std::string problem;

  Status status() const { return problem.empty() ? Status() : unsupported("{}", problem); }
};

// Runs `kLoad`, which returns the problem, on first use. The result is never destroyed, because few drivers survive
// being unloaded.
template <class T, std::string (*kLoad)(T&)>
const Loaded<T>& load_once() {
  static const Loaded<T>* const loaded = [] {
    auto* made = new Loaded<T>();
    made->problem = kLoad(*made);
    return made;
  }();
  return *loaded;
}

// `ApiDevice` opens one of the `kAdapters`, or adopts an application's device.
template <auto kAdapters, class ApiDevice>
Driver driver_over() {
  const auto list = [](std::vector<DeviceInfo>& devices) {
    for (const auto& adapter : kAdapters()) devices.push_back(adapter.info);
    return kAdapters().status();
  };
  const auto open = [](size_t index, std::unique_ptr<Device>& device) {
    device = std::make_unique<ApiDevice>();
    return static_cast<ApiDevice&>(*device).open(kAdapters()[index]);
  };
  const auto adopt = [](const ForeignDevice& foreign, DeviceInfo& info, std::unique_ptr<Device>& device) {
    device = std::make_unique<ApiDevice>();
    return static_cast<ApiDevice&>(*device).adopt(foreign, info);
  };
  return {list, open, adopt};
}

// Device::measure() by the host's clock, for a device without one.
inline Status measure_on_host(Device& device, std::span<const Dispatch> dispatches, std::span<double> seconds) {
  for (size_t i = 0; i < dispatches.size(); ++i) {
    const auto start = std::chrono::steady_clock::now();
    RP_TRY(device.dispatch(dispatches[i]));
    RP_TRY(device.finish());
    seconds[i] = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  return {};
}

}  // namespace rp::gpu
