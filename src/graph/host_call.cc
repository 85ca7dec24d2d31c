#include "graph/host_call.h"

#include "base/elements.h"
#include "graph/input_checks.h"

namespace rp {

Status HostCall::expect(size_t input, DataType type, int least_rank, int most_rank) const {
  RP_TRY(check_type(*in(input), input, type));
  return check_rank(*in(input), input, least_rank, most_rank);
}

Status HostCall::expect_integers(size_t input) const { return check_numbers(in(input), input, true, false); }

Status HostCall::read_integer(size_t input, int64_t& value) const {
  RP_TRY(check_numbers(in(input), input, true, true));
  value = integer_at(*in(input), 0);
  return {};
}

Status HostCall::read_real(size_t input, double& value) const {
  RP_TRY(check_numbers(in(input), input, false, true));
  value = real_at(*in(input), 0);
  return {};
}

Status HostCall::read_integers(size_t input, Shape& values) const {
  RP_TRY(expect_integers(input));
  return read_dimensions(*in(input), input, values);
}

Status HostCall::allocate_indices(size_t output, DataType fallback, const Shape& shape) const {
  const DataType type = output_type(output, fallback).data;
  if (type == DataType::kInt32 || type == DataType::kInt64) return out(output).allocate(type, shape);
  return invalid_model("its output {} holds positions, so it can't be {}; export the model again", output, type);
}

Status HostCall::write_scalar(size_t output, DataType type, int64_t value) const {
  Slot& slot = out(output);
  RP_TRY(slot.allocate(type, {}));
  if (is_real(type)) {
    set_integer(slot, 0, value);
  } else {
    *slot.as<int64_t>() = value;
  }
  return {};
}

Status HostCall::find_resource(size_t input, const void* kind, std::unique_ptr<State>*& place) {
  const Tensor& handle = *in(input);
  const bool is_handle = handle.type.data == DataType::kResource && handle.elements() > 0;
  place = is_handle ? resources().find(*handle.as<int64_t>()) : nullptr;
  if (place != nullptr && (*place == nullptr || (*place)->kind() == kind)) return {};
  return invalid_model("input {} ({}) is not a handle to this kind of resource; export the model again", input, handle);
}

}  // namespace rp
