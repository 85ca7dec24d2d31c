#include "primitives/integer_lstm.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/watch.h"

namespace rp {
namespace {

// Blocks of a fixed length become vector instructions. The sum wraps.
int32_t dot_product(const int8_t* weights, const int16_t* x, int64_t count, int32_t start) {
  constexpr int kBlock = 32;
  auto sum = static_cast<uint32_t>(start);
  int64_t i = 0;
  for (; i + kBlock <= count; i += kBlock) {
    int32_t part = 0;
    for (int lane = 0; lane < kBlock; ++lane) part += weights[i + lane] * x[i + lane];
    sum += static_cast<uint32_t>(part);
  }
  for (; i < count; ++i) sum += static_cast<uint32_t>(weights[i] * x[i]);
  return static_cast<int32_t>(sum);
}

// Adds `weights` times one row `x` of a tensor of this `type` to the gates.
void accumulate(const Operand& weights, const int32_t* bias, const TensorType& type, const int8_t* x, int16_t* centred,
                int16_t* gates) {
  const int64_t depth = weights.shape[1];
  for (int64_t i = 0; i < depth; ++i) centred[i] = static_cast<int16_t>(x[i] - type.zero_point);
  FixedFactor factor;
  for (int64_t row = 0; row < weights.shape[0]; ++row) {
    const float scale = weights.type.scale_at(row);
    if (row == 0 || scale != weights.type.scale_at(row - 1)) factor = IntegerLstm::to_gate(scale, type);
    const int32_t sum =
        dot_product(weights.as<int8_t>() + row * depth, centred, depth, bias != nullptr ? bias[row] : 0);
    gates[row] = saturated_short(gates[row] + factor.times(sum));
  }
}

void update(const IntegerLstm& layer, const IntegerLstmCell& rules, const int16_t* gates, int64_t cells, int16_t* cell,
            int8_t* output) {
  constexpr int kBits = IntegerLstm::kGateWholeBits;
  const int16_t* forget = gates + (layer.coupled ? 0 : cells);
  for (int64_t i = 0; i < cells; ++i) {
    const int32_t kept = fixed_logistic(forget[i], kBits);
    const int32_t taken = layer.coupled ? INT16_MAX - kept : fixed_logistic(gates[i], kBits);
    cell[i] = rules.next_state(cell[i], kept, fixed_tanh(forget[cells + i], kBits), taken);
    output[i] = rules.output(fixed_logistic(forget[2 * cells + i], kBits), fixed_tanh(cell[i], rules.whole_bits));
  }
}

Status check(const IntegerLstm& layer, const std::vector<Operand*>& in) {
  const Operand& x = *in[IntegerLstm::kSequence];
  const int64_t cells = in[IntegerLstm::kRecurrentWeights]->shape.last();
  const int64_t rows = cells * (layer.coupled ? 3 : 4);
  const int64_t batch = x.shape[layer.time_major ? 1 : 0];
  const auto is_matrix = [&](const Operand* weights, int64_t depth) {
    return weights->type.data == DataType::kInt8 && weights->shape == Shape{rows, depth} &&
           (!weights->type.channels || std::ssize(weights->type.channels->scales) == rows);
  };
  const auto is_state = [&](const Operand* state) {
    return cells > 0 && state->elements() % cells == 0 && state->elements() / cells == batch;
  };
  if (x.type.data != DataType::kInt8 || in[IntegerLstm::kOutput]->type.data != DataType::kInt8 ||
      in[IntegerLstm::kBias]->type.data != DataType::kInt32 || !is_fixed_point_cell(in[IntegerLstm::kCell]->type) ||
      !(layer.hidden.scale > 0)) {
    return unsupported(
        "its input, biases and states are not those of an 8-bit LSTM; convert the model with other options");
  }
  if (x.rank() != 3 || !is_matrix(in[IntegerLstm::kWeights], x.shape.last()) ||
      !is_matrix(in[IntegerLstm::kRecurrentWeights], cells) || in[IntegerLstm::kBias]->elements() != rows ||
      !is_state(in[IntegerLstm::kOutput]) || !is_state(in[IntegerLstm::kCell])) {
    return invalid_data(
        "an input of shape {} doesn't fit weights {} and states of shape {}; keep the batch size that the model was "
        "exported with",
        x.shape, *in[IntegerLstm::kWeights], in[IntegerLstm::kCell]->shape);
  }
  return {};
}

}  // namespace

IntegerLstmCell::IntegerLstmCell(const IntegerLstm& layer, const TensorType& cell)
    : whole_bits(15 + std::ilogb(cell.scale)),
      clip(static_cast<int32_t>(layer.cell_clip > 0 ? std::min<float>(layer.cell_clip / cell.scale, INT16_MAX) : 0)),
      to_hidden(static_cast<float>(0x1p-30 / layer.hidden.scale)),
      hidden_zero(layer.hidden.zero_point) {}

bool is_fixed_point_cell(const TensorType& type) {
  return type.data == DataType::kInt16 && type.scale >= 0x1p-15F && type.scale <= 0x1p-9F &&
         type.scale == std::ldexp(1.0F, std::ilogb(type.scale));
}

size_t IntegerLstm::scratch_bytes(const Instruction& instruction) const {
  const Shape& weights = instruction.inputs[kWeights]->shape;
  return byte_size(DataType::kInt16, 2 * weights[0] + weights[1]);
}

Status IntegerLstm::run(const Instruction& instruction, void* scratch) const {
  const std::vector<Operand*>& in = instruction.inputs;
  const Operand& x = *in[kSequence];
  const int64_t batch = x.shape[time_major ? 1 : 0];
  const int64_t time = x.shape[time_major ? 0 : 1];
  const int64_t rows = in[kWeights]->shape[0];
  const int64_t cells = in[kRecurrentWeights]->shape[1];
  auto* outputs =
      static_cast<int8_t*>(std::memcpy(instruction.outputs[1]->data, in[kOutput]->data, in[kOutput]->bytes()));
  auto* states = static_cast<int16_t*>(std::memcpy(instruction.outputs[2]->data, in[kCell]->data, in[kCell]->bytes()));
  auto* gates = static_cast<int16_t*>(scratch);
  Pacer pacer;
  const IntegerLstmCell rules(*this, in[kCell]->type);
  for (int64_t n = 0; n < batch; ++n) {
    int8_t* output = outputs + n * cells;
    for (int64_t t = 0; t < time; ++t) {
      RP_TRY(pacer.step(rows * (1 + (x.shape[2] + cells) / 16)));
      const int64_t index = time_major ? t * batch + n : n * time + t;
      std::fill_n(gates, rows, 0);
      accumulate(*in[kWeights], in[kBias]->as<int32_t>(), x.type, x.as<int8_t>() + index * x.shape[2], gates + rows,
                 gates);
      accumulate(*in[kRecurrentWeights], nullptr, in[kOutput]->type, output, gates + rows, gates);
      update(*this, rules, gates, cells, states + n * cells, output);
      std::copy_n(output, cells, instruction.outputs[0]->as<int8_t>() + index * cells);
    }
  }
  return {};
}

std::vector<Operand*> integer_lstm(Builder& b, const IntegerLstm& attributes, std::vector<Operand*> inputs) {
  if (b.failed() || !b.check(check(attributes, inputs))) return std::vector<Operand*>(3, b.failure());
  const Operand& output = *inputs[IntegerLstm::kOutput];
  const Operand& cell = *inputs[IntegerLstm::kCell];
  const Shape shape = inputs[IntegerLstm::kSequence]->shape.with(2, inputs[IntegerLstm::kRecurrentWeights]->shape[1]);
  const std::vector<Operand*> results{b.result(output.type, shape), b.result(output.type, output.shape),
                                      b.result(cell.type, cell.shape)};
  b.emit(std::make_shared<const IntegerLstm>(attributes), std::move(inputs), results);
  return results;
}

}  // namespace rp
