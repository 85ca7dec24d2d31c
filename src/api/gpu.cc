// Wires in the GPU back end: its options, and the list of devices.
#include "api/gpu.h"

#include <algorithm>

#include "api/report.h"
#include "base/system.h"
#include "gpu/gpu_backend.h"

namespace rp {
namespace {

using Choice = redpoll_options::Backend;
using Priority = redpoll_options::Priority;

// In the order of gpu::Api.
constexpr Choice kApiChoices[] = {Choice::kVulkan, Choice::kOpenCl, Choice::kGles};

std::optional<gpu::Api> api_of(Choice backend) {
  const Choice* found = std::ranges::find(kApiChoices, backend);
  return found != std::end(kApiChoices) ? std::optional(gpu::kApis[found - kApiChoices]) : std::nullopt;
}

gpu::Settings settings_of(const redpoll_options& options) {
  const auto rank = [&](Priority priority) { return std::ranges::find(options.priorities, priority); };
  return {.half = options.precision == redpoll_options::Precision::kFp16,
          .bake_sizes = options.usage == redpoll_options::Usage::kSustainedSpeed,
          .reuse_memory = rank(Priority::kMinMemoryUsage) < rank(Priority::kMinLatency),
          .cache_folder = options.cache_dir};
}

redpoll_status adopt(redpoll_options& options, Choice backend, const redpoll_vulkan_device& device) {
  options.backend = backend;
  options.adopted = device;
  return REDPOLL_OK;
}

struct Listed {
  gpu::Api api;
  size_t index;
  gpu::DeviceInfo info;
  std::string problem;
};

// Drivers list their devices once, so this never changes.
const std::vector<Listed>& all_devices() {
  static const std::vector<Listed>* const listed = [] {
    auto* all = new std::vector<Listed>;
    for (const gpu::Api api : gpu::kApis) {
      std::vector<gpu::DeviceInfo> devices;
      const Status status = gpu::list_devices(api, devices);
      if (!status.ok()) all->push_back({api, 0, {}, std::string(status.message())});
      for (size_t i = 0; i < devices.size(); ++i) all->push_back({api, i, devices[i], {}});
    }
    return all;
  }();
  return *listed;
}

}  // namespace

Status make_placer(const Module& module, redpoll_options& options, Placer& placer) {
  using enum redpoll_options::Precision;
  const bool half =
      options.precision == kFp16 || (options.precision == kUnset && options.priorities[0] != Priority::kMaxPrecision);
  options.precision = kFp32;
  OperatorSet fp32_operators;
  RP_TRY(fp32_operators.select(module, options.fp32_operators).within("option fp32_operators"));
  if (options.backend == Choice::kCpu || options.backend == Choice::kReference) return {};
  gpu::OpenDevice device;
  if (options.adopted) {
    const auto [instance, physical_device, logical_device, queue, queue_family, features] = *options.adopted;
    const bool matrices = (features & REDPOLL_VULKAN_FEATURE_COOPERATIVE_MATRIX) != 0;
    RP_TRY(gpu::adopt_device(*api_of(options.backend),
                             {instance, physical_device, logical_device, queue, queue_family, matrices}, device));
  } else if (Status status = gpu::open_device(api_of(options.backend), options.device, device); !status.ok()) {
    if (status.code() == Code::kInvalidArgument) return status;
    if (!options.fallback)
      return unsupported("{}; install a driver, or allow the fallback to the CPU", status.message());
    warn(format("{}; the model runs on the CPU", status.message()));
    options.backend = Choice::kCpu;
    placer = Placer(std::string(status.message()));
    return {};
  }
  if (!options.cache_dir.empty()) RP_TRY(make_folders(options.cache_dir));
  options.backend = kApiChoices[static_cast<size_t>(device.api)];
  options.device = device.foreign ? std::nullopt : std::optional(device.index);
  if (half) options.precision = kFp16;
  gpu::Settings settings = settings_of(options);
  settings.fp32_operators = std::move(fp32_operators);
  placer = Placer(gpu::make_accelerator(std::move(device), settings), options.fallback);
  return {};
}

bool gpu_drivers_have_gone() { return gpu::is_exiting(); }

}  // namespace rp

redpoll_status redpoll_options_use_gl_context(redpoll_options* options) {
  if (options == nullptr) return rp::report_null(__func__);
  return rp::adopt(*options, redpoll_options::Backend::kGles, {});
}

redpoll_status redpoll_options_use_opencl_queue(redpoll_options* options, void* queue) {
  if (options == nullptr || queue == nullptr) return rp::report_null(__func__);
  return rp::adopt(*options, redpoll_options::Backend::kOpenCl, {.queue = queue});
}

redpoll_status redpoll_options_use_vulkan_device(redpoll_options* options, const redpoll_vulkan_device* device) {
  if (options == nullptr || device == nullptr || device->instance == nullptr || device->physical_device == nullptr ||
      device->device == nullptr || device->queue == nullptr) {
    return rp::report_null(__func__);
  }
  return rp::adopt(*options, redpoll_options::Backend::kVulkan, *device);
}

size_t redpoll_device_count() { return rp::all_devices().size(); }

redpoll_status redpoll_device_info(size_t position, redpoll_device* device) {
  if (device == nullptr) return rp::report_null(__func__);
  if (position >= redpoll_device_count()) {
    return rp::report(rp::invalid_argument("there is no device {}; the list has {}", position, redpoll_device_count()));
  }
  constexpr const char* kKinds[] = {"software", "integrated", "discrete"};
  const auto& [api, index, info, problem] = rp::all_devices()[position];
  *device = {.api = rp::gpu::api_name(api),
             .problem = problem.empty() ? nullptr : problem.c_str(),
             .index = index,
             .name = info.name.c_str(),
             .driver = info.driver.c_str(),
             .kind = problem.empty() ? kKinds[static_cast<size_t>(info.kind)] : "",
             .max_binding_bytes = info.max_binding_bytes,
             .max_group_threads = static_cast<uint64_t>(info.max_threads)};
  return REDPOLL_OK;
}
