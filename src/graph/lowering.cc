#include "graph/lowering.h"

#include "base/elements.h"
#include "base/watch.h"
#include "graph/input_checks.h"

namespace rp {

Status Lowering::lower(const Node& node, std::vector<Operand*> inputs) {
  node_ = &node;
  inputs_ = std::move(inputs);
  outputs_.assign(node.outputs.size(), nullptr);
  set_source(node.source);
  if (check(static_cast<const TensorOp&>(*node.op).lower(*this))) check(adopt_declared_types());
  return failed() ? take_status().within(graph_.describe_source(node.source)) : Status();
}

Status Lowering::adopt_declared_types() {
  for (size_t i = 0; i < outputs_.size(); ++i) {
    if (outputs_[i] == nullptr) return invalid_model("it has no output {}; export the model again", i);
    const TensorType declared = output_type(i, outputs_[i]->type);
    if (declared.data != outputs_[i]->type.data) {
      return invalid_model("output {} is declared as {}, but these inputs give {}; export the model again", i,
                           declared.data, outputs_[i]->type.data);
    }
    outputs_[i] = reinterpret(outputs_[i], declared);
  }
  return {};
}

TensorType Lowering::output_type(size_t index, const TensorType& fallback) const {
  const TensorType& declared = graph_.value(node_->outputs[index]).type;
  return declared.known() ? declared : fallback;
}

Operand* Lowering::as_output(Operand* x) {
  const TensorType declared = output_type(0, x->type);
  return declared.data == x->type.data ? reinterpret(x, declared) : x;
}

Status Lowering::expect_rank(size_t input, int least, int most) const {
  return check_rank(*in(input), input, least, most);
}

Status Lowering::expect_type(size_t input, DataType type) const { return check_type(*in(input), input, type); }

Status Lowering::expect_values(size_t input, bool integers, bool single) const {
  const Operand* operand = in(input);
  RP_TRY(check_numbers(operand, input, integers, single));
  if (!operand->constant() && operand->elements() != 0) {
    return unsupported("the values of input {} are not known when the model is planned; make it a constant", input);
  }
  return {};
}

Status Lowering::read_integer(size_t input, int64_t& value) const {
  RP_TRY(expect_values(input, true, true));
  value = integer_at(*in(input), 0);
  return {};
}

Status Lowering::read_real(size_t input, double& value) const {
  RP_TRY(expect_values(input, false, true));
  value = real_at(*in(input), 0);
  return {};
}

Status Lowering::read_integers(size_t input, std::vector<int64_t>& values) const {
  RP_TRY(expect_values(input, true, false));
  RP_TRY(keep_headroom(static_cast<uint64_t>(in(input)->elements()) / 32));  // For a few such lists.
  values.resize(static_cast<size_t>(in(input)->elements()));
  read_elements(*in(input), 0, 1, in(input)->elements(), values.data());
  return {};
}

Status Lowering::read_integers(size_t input, Shape& values) const {
  RP_TRY(expect_values(input, true, false));
  return read_dimensions(*in(input), input, values);
}

Status Lowering::read_pairs(size_t input, int count, Shape& firsts, Shape& seconds) const {
  RP_TRY(expect_values(input, true, false));
  if (in(input)->elements() != 2 * count) {
    return invalid_data("input {} has shape {}, but must have shape [{}, 2]", input, in(input)->shape, count);
  }
  firsts = seconds = {};
  for (int i = 0; i < count; ++i) {
    firsts.push_back(integer_at(*in(input), 2 * i));
    seconds.push_back(integer_at(*in(input), 2 * i + 1));
  }
  return {};
}

Status Lowering::read_axis(size_t input, int rank, int& axis) const {
  int64_t named = 0;
  RP_TRY(read_integer(input, named));
  return resolve_axis(named, rank, axis);
}

Status Lowering::read_axes(size_t input, int rank, uint32_t& axes) const {
  RP_TRY(expect_values(input, true, false));
  axes = 0;
  for (int64_t i = 0; i < in(input)->elements(); ++i) {
    int axis = 0;
    RP_TRY(resolve_axis(integer_at(*in(input), i), rank, axis));
    axes |= 1U << axis;
  }
  return {};
}

}  // namespace rp
