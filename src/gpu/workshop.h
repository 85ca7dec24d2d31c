#pragma once

#include "gpu/residents.h"
#include "gpu/tiling.h"
#include "graph/operator_set.h"

namespace rp::gpu {

// What the plans of one runner share.
struct Workshop {
  Workshop(OpenDevice opened, const Target& fit, std::string cache_folder)
      : device(std::move(opened)),
        target(fit),
        cache(device, std::move(cache_folder)),
        queue(*device.device, counters),
        memory(*device.device, device.info, queue),
        pipelines(*device.device, cache, counters),
        residents(device, queue, memory, pipelines) {}

  OpenDevice device;
  Target target;
  OperatorSet fp32_operators;
  DeviceCounters counters;
  DiskCache cache;
  Queue queue;
  DeviceMemory memory;
  PipelineStore pipelines;
  Residents residents;
  uint32_t marks_given = 0;             // Each instruction of each plan has its own, for Faults.
  std::map<std::string, Tiling> tuned;  // The best for each kind of layer that has been timed.
};

}  // namespace rp::gpu
