#include "ops/recurrent.h"

#include <algorithm>

#include "graph/lowering.h"
#include "primitives/copy.h"
#include "primitives/elementwise.h"
#include "primitives/reduce.h"

namespace rp::ops {
namespace {

Operand* as_floats(Builder& b, Operand* x) { return x != nullptr ? convert(b, x, DataType::kFloat32) : nullptr; }

// The real numbers that a quantised type can hold, within `limits`.
Clamp narrowed(Clamp limits, const TensorType& type) {
  if (type.scale == 0) return limits;
  const IntegerRange range = integer_range(type.data);
  return {std::max(limits.min, static_cast<float>(range.min - type.zero_point) * type.scale),
          std::min(limits.max, static_cast<float>(range.max - type.zero_point) * type.scale)};
}

// Makes the first input a sequence, if it is one step in time.
std::vector<Operand*> as_sequence(Lowering& b, bool& time_major) {
  std::vector<Operand*> inputs = b.inputs();
  time_major |= inputs[0]->rank() == 2;
  inputs[0] = b.reshape(inputs[0], inputs[0]->shape.extended(3));
  return inputs;
}

Status finish_sequence(Lowering& b, Operand* sequence) {
  return b.finish(b.in(0)->rank() == 2 ? b.reshape(sequence, sequence->shape.slice(1, 3)) : sequence);
}

}  // namespace

Status JoinGates::lower(Lowering& b) const {
  std::vector<Operand*> parts = b.inputs();
  const auto stays_narrow = [](const Operand* part) {
    return part->rank() == 2 && part->elements() != 0 && part->type.data == DataType::kInt8 && part->type.scale != 0;
  };
  if (!std::ranges::all_of(parts, stays_narrow)) {
    for (Operand*& part : parts) part = as_floats(b, part);
    return b.finish(concatenate(b, parts, 0));
  }
  auto rows = std::make_shared<ChannelQuantization>();
  for (const Operand* part : parts)
    rows->scales.insert(rows->scales.end(), static_cast<size_t>(part->shape[0]), part->type.scale);
  rows->zero_points.resize(rows->scales.size());
  TensorType type = DataType::kInt8;
  type.channels = std::move(rows);
  return b.finish(b.reinterpret(concatenate(b, parts, 0), type));
}

Status Recurrence::lower(Lowering& b) const {
  RP_TRY(b.expect_rank(Recurrent::kGates, 2, 3));
  RecurrentCell layer = cell;
  std::vector<Operand*> inputs = as_sequence(b, layer.time_major);
  inputs.resize(Recurrent::kInputCount);
  const Operand* output_state = b.in(Recurrent::kOutput);
  const Operand* cell_state = b.in(Recurrent::kCell);
  layer.output_grid = output_state->type;
  if (cell_state != nullptr) layer.cell_clip = narrowed(layer.cell_clip, cell_state->type);
  for (const size_t state : {Recurrent::kOutput, Recurrent::kCell}) inputs[state] = as_floats(b, inputs[state]);

  const std::vector<Operand*> results = recur(b, layer, std::move(inputs));
  for (size_t i = 1; i < std::min(results.size(), b.output_count()) && !b.failed(); ++i) {
    const Operand* state = i == 1 ? output_state : cell_state;
    b.set_output(i, b.reshape(convert(b, results[i], state->type), state->shape));
  }
  return finish_sequence(b, convert(b, results[0], output_state->type));
}

Status IntegerRecurrence::lower(Lowering& b) const {
  RP_TRY(b.expect_rank(IntegerLstm::kSequence, 2, 3));
  IntegerLstm step = layer;
  std::vector<Operand*> inputs = as_sequence(b, step.time_major);
  const std::vector<Operand*> results = integer_lstm(b, step, std::move(inputs));
  b.set_output(1, results[1]);
  b.set_output(2, results[2]);
  return finish_sequence(b, results[0]);
}

Status FilterOverTime::lower(Lowering& b) const {
  RP_TRY(b.expect_rank(0, 2));
  RP_TRY(b.expect_rank(1, 2));
  Operand* past = b.in(2);
  const int64_t batch = b.in(0)->shape[0];
  const int64_t filters = b.in(1)->shape[0];
  const int64_t memory = b.in(1)->shape[1];
  if (rank < 1 || filters % rank != 0)
    return invalid_model("rank {} doesn't divide its {} filters; export the model again", rank, filters);
  Operand* const parts[] = {slice(b, b.reshape(past, {batch, filters, memory}), 2, 1, memory - 1),
                            b.reshape(convert(b, b.in(0), past->type), {batch, filters, 1})};
  Operand* present = concatenate(b, parts, 2);
  b.set_output(1, b.reshape(present, past->shape));

  Operand* products =
      b.reshape(binary(b, Opcode::kMul, present, b.in(1), DataType::kFloat32), {batch, filters / rank, rank * memory});
  Operand* sums =
      b.reshape(reduce(b, Reduce::Mode::kSum, products, 0b100, DataType::kFloat32), {batch, filters / rank});
  if (b.in(3) != nullptr) sums = binary(b, Opcode::kAdd, sums, b.in(3));
  Expression e;
  e.input(0);
  e.add(activation);
  return b.finish(elementwise(b, std::move(e), {sums}, b.output_type(0, DataType::kFloat32)));
}

}  // namespace rp::ops
