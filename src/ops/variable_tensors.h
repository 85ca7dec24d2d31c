#pragma once

#include <vector>

#include "base/tensor.h"
#include "graph/graph.h"
#include "graph/host_call.h"
#include "graph/op.h"

namespace rp::ops {

// A graph's variable tensors keep their values from one run to the next, until the runner's state is reset. The graph
// starts by loading them all and ends by storing them all, so that nothing between has state or breaks its plan.

// Input: the handle of the resource that holds them.
struct LoadVariables : HostOpOf<LoadVariables> {
  static constexpr OpTraits kTraits{.max_outputs = OpTraits::kMany, .runs_in_planning = true};
  std::vector<Tensor> variables;  // The type and shape of each output.
  Status run(HostCall& call) const override;
};

// Inputs: that handle, and the new values.
struct StoreVariables : HostOpOf<StoreVariables> {
  static constexpr OpTraits kTraits{
      .max_inputs = OpTraits::kMany, .min_outputs = 0, .max_outputs = 0, .has_effects = true, .passes_slots = true};
  Status run(HostCall& call) const override;
};

// Where a runner keeps the state of one of a graph's variable tensors; null for any other value.
Slot* find_variable(const Graph& graph, ValueId id, Resources& resources);

}  // namespace rp::ops
