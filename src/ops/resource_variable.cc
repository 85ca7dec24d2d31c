#include "ops/resource_variable.h"

#include <optional>

#include "graph/host_call.h"

namespace rp::ops {
namespace {

struct Variable : ResourceOf<Variable> {
  Slot value;
  BumpHeap text;
};

struct KnownIndex : State {
  std::optional<int64_t> index;
};

}  // namespace

Status ResourceHandle::run(HostCall& call) const {
  std::optional<int64_t>& index = call.state<KnownIndex>().index;
  if (!index) index = call.resources().index_of(name);
  return call.write_scalar(0, DataType::kResource, *index);
}

Status ReadResource::run(HostCall& call) const {
  Variable* variable = nullptr;
  RP_TRY(call.resource(0, variable));
  const Slot& value = variable->value;
  if (value.data == nullptr) {
    return invalid_data("the variable is read before it is assigned; first run the signature that initialises it");
  }
  Slot& result = call.out(0);
  const bool is_text = value.type.data == DataType::kString;
  if (access == Access::kCopy || is_text) {
    RP_TRY(result.assign(value));
    return is_text ? call.heap().keep_text(result.span<Text>()) : Status();
  }
  if (access == Access::kUpdate) {
    result.borrow_writable(value);
  } else {
    result.borrow(value);
  }
  return {};
}

Status AssignResource::run(HostCall& call) const {
  Variable* variable = nullptr;
  RP_TRY(call.resource(0, variable));
  Slot& value = variable->value;
  call.protect(1);
  Slot* expiring = call.expiring(1);
  RP_TRY(expiring != nullptr ? value.take(*expiring) : value.assign(call.slot(1)));
  if (value.type.data != DataType::kString) return {};
  variable->text.clear();  // Whoever read the old strings has copies.
  Status status = variable->text.keep_text(value.span<Text>());
  if (!status.ok()) value.declare(value.type, value.shape);
  return status;
}

}  // namespace rp::ops
