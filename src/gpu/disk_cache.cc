#include "gpu/disk_cache.h"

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

DiskCache::DiskCache(const OpenDevice& device, std::string folder) : folder_(std::move(folder)) {
  if (!enabled()) return;
  origin_ = format("Redpoll {} {}\n{} {} {}\n", REDPOLL_VERSION, shaders_fingerprint(), api_name(device.api),
                   device.info.name, device.info.driver);
}

std::string DiskCache::path_of(const char* kind, std::string_view head) const {
  return format("{}/{}.{}", folder_, checksum(head), kind);
}

std::optional<std::string> DiskCache::load(const char* kind, std::string_view key) const {
  if (!enabled()) return {};
  const std::string head = format("{}{}\n", origin_, key);
  MappedFile file;
  if (!file.open(path_of(kind, head).c_str()).ok() || file.bytes().size() <= kChecksumSize + head.size()) return {};
  const std::string_view content(reinterpret_cast<const char*>(file.bytes().data()), file.bytes().size());
  const std::string_view checked = content.substr(kChecksumSize);
  if (!content.starts_with(checksum(checked)) || !checked.starts_with(head)) return {};
  return std::string(checked.substr(head.size()));
}

void DiskCache::store(const char* kind, std::string_view key, std::string_view content) {
  if (!enabled() || content.empty()) return;
  const std::string head = format("{}{}\n", origin_, key);
  const std::string checked = std::string(head).append(content);
  const Status status = replace_file(path_of(kind, head), checksum(checked) + checked);
  if (status.ok()) return;
  warn(format("compiled shaders are not cached: {}", status.message()));
  folder_.clear();
}

}  // namespace rp::gpu
