#pragma once

#include <optional>

#include "gpu/devices.h"

namespace rp::gpu {

// What is worth keeping between processes, a file each. A file is named for all that it depends on, which it also
// repeats in full, after a checksum: drivers crash on damaged binaries.
class DiskCache {
 public:
  // `folder` exists, or is empty for no cache.
  DiskCache(const OpenDevice& device, std::string folder);

  bool enabled() const { return !folder_.empty(); }
  // `kind` is the file's suffix. Any number of threads may load at once.
  std::optional<std::string> load(const char* kind, std::string_view key) const;
  // A failure is a warning, and ends the caching.
  void store(const char* kind, std::string_view key, std::string_view content);

 private:
  std::string path_of(const char* kind, std::string_view head) const;

  std::string folder_;
  std::string origin_;  // The versions, the device and its driver.
};

}  // namespace rp::gpu
