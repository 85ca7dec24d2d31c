#pragma once

#include "gpu/workshop.h"

namespace rp::gpu {

// As Accelerator::compile().
Status make_plan(Workshop& workshop, Program& program, const Graph& graph, const Backend& host,
                 std::unique_ptr<DevicePlan>& plan);

}  // namespace rp::gpu
