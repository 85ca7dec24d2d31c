#include "gpu/pipelines.h"

#include <set>

#include "base/cpu_info.h"
#include "base/fingerprint.h"
#include "base/system.h"

namespace rp::gpu {
namespace {

constexpr size_t kChecksumSize = 16;

std::string checksum(std::string_view bytes) {
  std::string digits;
  for (uint64_t rest = fingerprint64(bytes); digits.size() < kChecksumSize; rest >>= 4)
    digits += "0123456789abcdef"[rest & 15];
  return digits;
}

}  // namespace

PipelineStore::PipelineStore(const OpenDevice& device, std::string folder, DeviceCounters& counters)
    : device_(*device.device), folder_(std::move(folder)), counters_(counters) {
  if (folder_.empty()) return;
  origin_ = format("Redpoll {} {}\n{} {} {}\n", REDPOLL_VERSION, shaders_fingerprint(), api_name(device.api),
                   device.info.name, device.info.driver);
}

std::string PipelineStore::key_of(const Specialization& specialization) const {
  std::string key = format("{}{}", origin_, specialization.shader);
  for (const int32_t value : specialization.values) key += format(" {}", value);
  return key + "\n";
}

std::string PipelineStore::path_of(std::string_view key) const {
  return format("{}/{}.pipeline", folder_, checksum(key));
}

bool PipelineStore::load(const Specialization& specialization, std::unique_ptr<Pipeline>& pipeline) const {
  const std::string key = key_of(specialization);
  MappedFile file;
  if (!file.open(path_of(key).c_str()).ok() || file.bytes().size() <= kChecksumSize + key.size()) return false;
  const std::string_view content(reinterpret_cast<const char*>(file.bytes().data()), file.bytes().size());
  const std::string_view checked = content.substr(kChecksumSize);
  return content.starts_with(checksum(checked)) && checked.starts_with(key) &&
         device_.make_pipeline(specialization, std::string(checked.substr(key.size())), pipeline).ok();
}

Status PipelineStore::make(std::span<const Specialization> missing) {
  constexpr int kMostThreads = 8;
  struct Made {
    std::unique_ptr<Pipeline> pipeline;
    bool from_cache = false;
    Status status;
  };
  std::vector<Made> made(missing.size());
  ThreadPool pool;
  if (missing.size() > 1 && device_.compiles_in_parallel()) {
    RP_TRY(pool.start(std::min(available_processors(), kMostThreads)));
  }
  pool.run(std::ssize(missing), [&](int64_t task, int /*thread*/) {
    const auto i = static_cast<size_t>(task);
    made[i].from_cache = !folder_.empty() && load(missing[i], made[i].pipeline);
    if (!made[i].from_cache) made[i].status = device_.make_pipeline(missing[i], {}, made[i].pipeline);
  });
  for (size_t i = 0; i < missing.size(); ++i) {
    RP_TRY(std::move(made[i].status));
    ++(made[i].from_cache ? counters_.pipelines_from_cache : counters_.pipelines_compiled);
    if (!folder_.empty() && !made[i].from_cache) unsaved_.push_back(missing[i]);
    pipelines_[missing[i]] = std::move(made[i].pipeline);
  }
  return {};
}

Status PipelineStore::get(std::span<const Launch> launches, std::vector<std::shared_ptr<const Pipeline>>& pipelines) {
  constexpr size_t kMostKept = 512;  // With shapes compiled in, each resize brings new ones.
  if (pipelines_.size() >= kMostKept) {
    std::erase_if(pipelines_, [](const auto& entry) { return entry.second.use_count() == 1; });
  }
  std::set<Specialization> missing;
  for (const Launch& launch : launches) {
    if (!pipelines_.contains(launch.specialization)) missing.insert(launch.specialization);
  }
  RP_TRY(make(std::vector(missing.begin(), missing.end())));
  for (const Launch& launch : launches) pipelines.push_back(pipelines_[launch.specialization]);
  return {};
}

void PipelineStore::save() {
  for (const Specialization& specialization : std::exchange(unsaved_, {})) {
    const auto found = pipelines_.find(specialization);
    const std::string binary = found != pipelines_.end() ? found->second->binary() : "";
    if (binary.empty()) continue;
    const std::string key = key_of(specialization);
    const Status status = replace_file(path_of(key), checksum(key + binary) + key + binary);
    if (status.ok()) continue;
    warn(format("compiled shaders are not cached: {}", status.message()));
    folder_.clear();
    return;
  }
}

}  // namespace rp::gpu
