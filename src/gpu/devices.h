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
  std::shared_ptr<Device> device;
  bool foreign = false;
};

// Without an `api`, REDPOLL_GPU names it; failing that, it is the first that has hardware. Without an `index` the
// device is the API's best.
Status open_device(std::optional<Api> api, std::optional<size_t> index, OpenDevice& opened);

Status adopt_device(Api api, const ForeignDevice& foreign, OpenDevice& opened);

// Drivers take themselves apart when the process exits, after which nothing of theirs may be destroyed. To be called
// whenever a driver may have loaded more of itself.
void watch_for_exit();
bool is_exiting();

}  // namespace rp::gpu
