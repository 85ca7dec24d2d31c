// Finds the GPUs of all APIs, and picks one.
#pragma once

#include <optional>

#include "gpu/device.h"

namespace rp::gpu {

// In the order in which they are tried.
enum class Api : uint8_t { kVulkan, kOpenCl, kGles };
inline constexpr Api kApis[] = {Api::kVulkan, Api::kOpenCl, Api::kGles};

const char* api_name(Api api);
std::optional<Api> parse_api(std::string_view name);

// Fails with the reason why there are none.
Status list_devices(Api api, std::vector<DeviceInfo>& devices);

struct OpenDevice {
  Api api = Api::kVulkan;
  size_t index = 0;
  DeviceInfo info;
  std::unique_ptr<Device> device;
};

// Without an `api`, REDPOLL_GPU names it; failing that, it is the first that has hardware. Without an `index` the
// device is the API's best.
Status open_device(std::optional<Api> api, std::optional<size_t> index, OpenDevice& opened);

}  // namespace rp::gpu
