#include "gpu/devices.h"

#include <algorithm>
#include <cstdlib>

#include "gpu/drivers.h"

namespace rp::gpu {
namespace {

// Its functions are null where the build has left it out.
Driver driver_of([[maybe_unused]] Api api) {
#ifdef RP_VULKAN
  if (api == Api::kVulkan) return vulkan_driver();
#endif
#ifdef RP_OPENCL
  if (api == Api::kOpenCl) return opencl_driver();
#endif
#ifdef RP_GLES
  if (api == Api::kGles) return gles_driver();
#endif
  return {};
}

Status open_with(Api api, std::optional<size_t> index, bool takes_software, OpenDevice& opened) {
  std::vector<DeviceInfo> devices;
  RP_TRY(list_devices(api, devices));
  const auto best = std::ranges::max_element(devices, {}, &DeviceInfo::kind);
  opened.api = api;
  opened.index = index.value_or(static_cast<size_t>(best - devices.begin()));
  if (opened.index >= devices.size()) {
    return unsupported("it has {} device(s), so there is no device {}", devices.size(), opened.index);
  }
  opened.info = devices[opened.index];
  if (opened.info.kind == DeviceKind::kSoftware && !takes_software) {
    return unsupported("{} is a software device", Quoted{opened.info.name});
  }
  return driver_of(api).open(opened.index, opened.device);
}

}  // namespace

const char* api_name(Api api) { return api == Api::kVulkan ? "vulkan" : api == Api::kOpenCl ? "opencl" : "gles"; }

std::optional<Api> parse_api(std::string_view name) {
  for (const Api api : kApis) {
    if (name == api_name(api)) return api;
  }
  return {};
}

Status list_devices(Api api, std::vector<DeviceInfo>& devices) {
  const Driver driver = driver_of(api);
  if (driver.list == nullptr) return unsupported("this build of Redpoll leaves it out");
  RP_TRY(driver.list(devices));
  for (DeviceInfo& info : devices) {
    if (info.name.starts_with("llvmpipe")) info.max_loop_rounds = 65535;
  }
  return devices.empty() ? unsupported("its drivers offer no suitable device") : Status();
}

Status open_device(std::optional<Api> api, std::optional<size_t> index, OpenDevice& opened) {
  if (const char* forced = std::getenv("REDPOLL_GPU"); !api && forced != nullptr && *forced != '\0') {
    api = parse_api(forced);
    if (!api) return invalid_argument("REDPOLL_GPU can't be {}; use vulkan, opencl or gles", Quoted{forced});
  }
  std::string reasons;
  for (const Api candidate : kApis) {
    if (api && candidate != *api) continue;
    const Status status = open_with(candidate, index, api.has_value(), opened);
    if (status.ok()) return {};
    reasons += format(reasons.empty() ? "{}: {}" : ", {}: {}", api_name(candidate), status.message());
  }
  return unsupported("there is no GPU to use ({})", reasons);
}

}  // namespace rp::gpu
