#pragma once

#include <map>

#include "gpu/devices.h"
#include "gpu/launch.h"
#include "runtime/accelerator.h"

namespace rp::gpu {

// A device's compiled shaders, kept in memory and, given a folder, on disk.
//
// A file holds one pipeline. It is named for all that the pipeline depends on, which it also repeats in full, after a
// checksum: drivers crash on damaged binaries.
class PipelineStore {
 public:
  PipelineStore(const OpenDevice& device, std::string folder, DeviceCounters& counters);

  // One for each launch.
  Status get(std::span<const Launch> launches, std::vector<std::shared_ptr<const Pipeline>>& pipelines);
  // Writes those that were compiled since the last call. Some drivers finish compiling only on first use.
  void save();

 private:
  std::string key_of(const Specialization& specialization) const;
  std::string path_of(std::string_view key) const;
  Status make(std::span<const Specialization> missing);
  bool load(const Specialization& specialization, std::unique_ptr<Pipeline>& pipeline) const;

  Device& device_;
  std::string folder_;
  std::string origin_;  // The versions, the device and its driver.
  DeviceCounters& counters_;
  std::map<Specialization, std::shared_ptr<const Pipeline>> pipelines_;
  std::vector<Specialization> unsaved_;
};

}  // namespace rp::gpu
