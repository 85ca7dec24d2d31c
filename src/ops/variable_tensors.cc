#include "ops/variable_tensors.h"

#include <cstring>

#include "graph/host_call.h"

namespace rp::ops {
namespace {

struct VariableTensors : ResourceOf<VariableTensors> {
  std::vector<Slot> values;
  bool stored = false;

  void reset() override { stored = false; }
};

}  // namespace

Status LoadVariables::run(HostCall& call) const {
  VariableTensors* state = nullptr;
  RP_TRY(call.resource(0, state));
  for (size_t i = 0; i < variables.size(); ++i) {
    if (state->stored) {
      RP_TRY(call.out(i).assign(state->values[i]));
      continue;
    }
    const TensorType& type = variables[i].type;
    RP_TRY(call.out(i).allocate(type, variables[i].shape));
    std::memset(call.out(i).data, type.data == DataType::kInt8 ? type.zero_point : 0, variables[i].bytes());
  }
  return {};
}

Status StoreVariables::run(HostCall& call) const {
  VariableTensors* state = nullptr;
  RP_TRY(call.resource(0, state));
  state->stored = false;
  state->values.resize(call.input_count() - 1);
  for (size_t i = 0; i < state->values.size(); ++i) RP_TRY(state->values[i].assign(*call.in(i + 1)));
  state->stored = true;
  return {};
}

}  // namespace rp::ops
