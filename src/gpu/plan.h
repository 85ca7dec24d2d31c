#pragma once

#include "gpu/memory.h"
#include "gpu/pipelines.h"
#include "graph/operator_set.h"

namespace rp::gpu {

// What the plans of one runner share.
struct Workshop {
  Workshop(OpenDevice opened, const Target& fit, std::string cache_folder)
      : device(std::move(opened)),
        target(fit),
        memory(*device.device, target.device),
        pipelines(device, std::move(cache_folder), counters) {}

  OpenDevice device;
  Target target;
  OperatorSet fp32_operators;
  DeviceCounters counters;
  DeviceMemory memory;
  PipelineStore pipelines;
};

// As Accelerator::compile().
Status make_plan(Workshop& workshop, Program& program, const Graph& graph, const Backend& host,
                 std::unique_ptr<DevicePlan>& plan);

}  // namespace rp::gpu
