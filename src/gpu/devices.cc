#include "gpu/devices.h"

#include <algorithm>
#include <atomic>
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

void note_quirks(DeviceInfo& info) {
  if (info.name.starts_with("NVIDIA")) info.rounds_halves = true;
  if (info.name.starts_with("llvmpipe")) info.max_loop_rounds = 65535;
}

constinit std::atomic<bool> exiting = false;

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
  std::unique_ptr<Device> device;
  RP_TRY(driver_of(api).open(opened.index, device));
  opened.device = std::move(device);
  return {};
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
  std::ranges::for_each(devices, note_quirks);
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

Status adopt_device(Api api, const ForeignDevice& foreign, OpenDevice& opened) {
  const Driver driver = driver_of(api);
  if (driver.adopt == nullptr) return unsupported("this build of Redpoll leaves out {}", api_name(api));
  std::unique_ptr<Device> device;
  opened = {.api = api, .foreign = true};
  RP_TRY(driver.adopt(foreign, opened.info, device));
  opened.device = std::move(device);
  note_quirks(opened.info);
  return {};
}

// Handlers run in reverse order, so this one comes before the destructor of any runner that is older.
void watch_for_exit() {
  constexpr int kMostHandlers = 16;
  static constinit std::atomic<int> handlers = 0;
  if (handlers < kMostHandlers && ++handlers > 0) static_cast<void>(std::atexit([] { exiting = true; }));
}

bool is_exiting() { return exiting; }

}  // namespace rp::gpu
