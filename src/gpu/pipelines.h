#pragma once

#include <map>

#include "gpu/disk_cache.h"
#include "runtime/accelerator.h"

namespace rp::gpu {

// A device's compiled shaders.
class PipelineStore {
 public:
  PipelineStore(Device& device, DiskCache& cache, DeviceCounters& counters)
      : device_(device), cache_(cache), counters_(counters) {}

  // Appends one for each.
  Status get(std::span<const Specialization> wanted, std::vector<std::shared_ptr<const Pipeline>>& pipelines);
  void drop_unused();
  // Writes those that were compiled since the last call. Some drivers finish compiling only on first use.
  void save();

 private:
  Status make(std::span<const Specialization> missing);

  Device& device_;
  DiskCache& cache_;
  DeviceCounters& counters_;
  std::map<Specialization, std::shared_ptr<const Pipeline>> pipelines_;
  std::vector<Specialization> unsaved_;
};

}  // namespace rp::gpu
