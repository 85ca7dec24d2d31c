#include "ops/variable_tensors.h"

#include <algorithm>
#include <cstring>

#include "ops/resource_variable.h"

namespace rp::ops {
namespace {

struct VariableTensors : ResourceOf<VariableTensors> {
  const std::vector<Tensor>* declared = nullptr;
  std::vector<Slot> values;  // Users may hold their addresses.
  bool filled = false;
  bool exposed = false;  // To the user, so that they can't stay on a device.

  Status bring_to_host() {
    for (Slot& value : values) RP_TRY(value.own());
    return {};
  }

  Status start(const std::vector<Tensor>& variables) {
    declared = &variables;
    values.resize(variables.size());
    for (size_t i = 0; !filled && i < values.size(); ++i) {
      const TensorType& type = variables[i].type;
      RP_TRY(values[i].allocate(type, variables[i].shape));
      std::memset(values[i].data, type.data == DataType::kInt8 ? type.zero_point : 0, values[i].bytes());
    }
    filled = true;
    return {};
  }

  // Should it fail, the next run tries again and tells.
  void reset() override {
    filled = false;
    if (declared != nullptr) static_cast<void>(start(*declared));
  }
};

}  // namespace

Status LoadVariables::run(HostCall& call) const {
  VariableTensors* state = nullptr;
  RP_TRY(call.resource(0, state));
  RP_TRY(state->start(variables));
  for (size_t i = 0; i < variables.size(); ++i) RP_TRY(call.out(i).assign(state->values[i]));
  return {};
}

Status StoreVariables::run(HostCall& call) const {
  VariableTensors* state = nullptr;
  RP_TRY(call.resource(0, state));
  state->filled = false;
  for (size_t i = 0; i < state->values.size(); ++i) RP_TRY(state->values[i].assign(call.slot(i + 1)));
  state->filled = true;
  return state->exposed ? state->bring_to_host() : Status();
}

Slot* find_variable(const Graph& graph, ValueId id, Resources& resources) {
  // A graph with variables starts with their handle and their loading.
  if (graph.nodes.size() < 2) return nullptr;
  const auto* handle = graph.nodes[0].op->as<ResourceHandle>();
  const auto* load = graph.nodes[1].op->as<LoadVariables>();
  if (handle == nullptr || load == nullptr) return nullptr;
  const std::vector<ValueId>& ids = graph.nodes[1].outputs;
  const auto found = std::ranges::find(ids, id);
  if (found == ids.end()) return nullptr;
  std::unique_ptr<State>& place = *resources.find(resources.index_of(handle->name));
  if (!place) place = std::make_unique<VariableTensors>();
  if (place->kind() != &VariableTensors::kKind) return nullptr;
  auto& state = static_cast<VariableTensors&>(*place);
  state.exposed = true;
  if (!state.start(load->variables).ok() || !state.bring_to_host().ok()) return nullptr;
  return &state.values[static_cast<size_t>(found - ids.begin())];
}

}  // namespace rp::ops
