// A recurrent operator becomes several nodes: those that join its gates' weights, which fold at load; one product of
// the input with them for all steps in time; and the loop.
#include "import/tflite/readers.h"

#include <cmath>

#include "ops/conversion.h"
#include "ops/elementwise.h"
#include "ops/join.h"
#include "ops/matmul.h"
#include "ops/recurrent.h"

namespace rp::tflite {
namespace {

using Kind = RecurrentCell::Kind;

// The position of an input that no operator has.
constexpr size_t kAbsent = 1000;

// Of an integer LSTM's intermediate tensors, the one before the projection.
constexpr size_t kHiddenIntermediate = 4;

// Where one direction's operands are among the operator's inputs. Each but the states is the first of a gate's.
struct Places {
  size_t input_weights = kAbsent;
  size_t recurrent_weights = kAbsent;
  size_t biases = kAbsent;
  size_t states = kAbsent;  // The output's, then the cell's.
  size_t second_input_weights = kAbsent;
  size_t peepholes = kAbsent;
  size_t projection = kAbsent;  // Its weights, then its bias.
  size_t norm_scales = kAbsent;
};

Places rnn_places(size_t first, size_t second_input_weights = kAbsent) {
  return {first, first + 1, first + 2, first + 3, second_input_weights};
}

Places lstm_places(size_t first, size_t states, size_t second_input_weights, size_t norm_scales) {
  return {first, first + 4, first + 11, states, second_input_weights, first + 8, first + 15, norm_scales};
}

Status read_cell_activation(const Table& options, int field, Activation& activation) {
  enum { kTanh = 4, kSignBit };
  const int code = options.get<int8_t>(field);
  if (code < 0 || code >= kSignBit) return unsupported("its activation {} is not supported; use tanh or a ReLU", code);
  activation = code == kTanh ? Activation{.op = Opcode::kTanh}
                             : Activation{.op = Opcode::kClamp, .range = activation_range(code)};
  return {};
}

// The options of every LSTM start with the same three fields.
Status read_lstm_cell(const Table& options, int asymmetric_field, RecurrentCell& cell) {
  enum { kActivation, kCellClip, kProjectionClip };
  const auto clip = [&](int field) {
    const auto limit = options.get<float>(field);
    return limit > 0 ? Clamp{-limit, limit} : Clamp{};
  };
  cell.cell_clip = clip(kCellClip);
  cell.projection_clip = clip(kProjectionClip);
  cell.dynamic = read_dynamic(options, asymmetric_field);
  return read_cell_activation(options, kActivation, cell.activation);
}

Status read_simple_cell(const Table& options, int activation_field, int asymmetric_field, RecurrentCell& cell) {
  cell.kind = Kind::kSimple;
  cell.dynamic = read_dynamic(options, asymmetric_field);
  return read_cell_activation(options, activation_field, cell.activation);
}

ValueId as_floats(OperatorReader& r, ValueId x) { return r.apply(ops::Convert(), {x}); }

ValueId binary(OperatorReader& r, Opcode opcode, ValueId x, ValueId y) {
  ops::Binary op;
  op.opcode = opcode;
  return r.apply(op, {x, y});
}

// Except for the plain LSTM, these are computed in floats too, with their outputs rounded as the model has them.
bool is_integer_model(const OperatorReader& r) {
  return r.input_value(0) != nullptr && r.input_value(0)->type.quantized();
}

ValueId multiply(OperatorReader& r, ValueId x, ValueId weights, ValueId bias, DynamicQuantization dynamic,
                 Clamp limits = {}) {
  ops::FullyConnected op;
  op.activation = limits;
  op.keep_dims = true;
  op.dynamic = is_integer_model(r) ? DynamicQuantization::kNone : dynamic;
  return r.apply(op, {as_floats(r, x), weights, bias});
}

// Joins the inputs that are present among `count` from `first`; kNoValue if none is.
ValueId join(OperatorReader& r, size_t first, size_t count = 1) {
  std::vector<ValueId> parts;
  for (size_t index = first; index < first + count; ++index) {
    r.sign_hybrid_weights(index);
    if (r.in(index) != kNoValue) parts.push_back(r.in(index));
  }
  return parts.empty() ? kNoValue : r.apply(ops::JoinGates(), std::move(parts));
}

void adapt_to_integers(const OperatorReader& r, const Places& at, RecurrentCell& cell) {
  cell.activation = {.op = Opcode::kTanh};
  cell.dynamic = DynamicQuantization::kNone;
  cell.hidden_grid = r.intermediate_type(kHiddenIntermediate);
  // The projection is clipped as it is stored, without regard to the zero point.
  if (const Value* state = r.input_value(at.states); state != nullptr && state->type.scale != 0) {
    const TensorType& type = state->type;
    const float steps = std::trunc(cell.projection_clip.max / type.scale);
    const auto zero = static_cast<float>(type.zero_point);
    if (steps >= 1) cell.projection_clip = {(-steps - zero) * type.scale, (steps - zero) * type.scale};
  }
}

// `second_input` has weights of its own, or is kNoValue.
void add_direction(OperatorReader& r, RecurrentCell cell, const Places& at, ValueId input, ValueId second_input,
                   ValueId output) {
  const bool lstm = cell.kind != Kind::kSimple;
  const size_t gates = lstm ? 4 : 1;
  if (lstm && r.in(at.input_weights) == kNoValue) cell.kind = Kind::kCoupledLstm;
  if (is_integer_model(r)) adapt_to_integers(r, at, cell);
  const ValueId biases = join(r, at.biases, gates);
  const ValueId norm_scales = join(r, at.norm_scales, gates);
  const bool normalised = norm_scales != kNoValue;
  // An integer model holds the input's share of a gate in 16 bits, 12 of them after the point.
  const Clamp limits = is_integer_model(r) && !normalised ? Clamp{-8, 8} : Clamp{};
  ValueId sums =
      multiply(r, input, join(r, at.input_weights, gates), normalised ? kNoValue : biases, cell.dynamic, limits);
  if (second_input != kNoValue) {
    sums = binary(r, Opcode::kAdd, sums,
                  multiply(r, second_input, join(r, at.second_input_weights, gates), kNoValue, cell.dynamic));
  }
  std::vector<ValueId> inputs{sums, join(r, at.recurrent_weights, gates), r.in(at.states)};
  std::vector<ValueId> outputs{output, r.replace_variable(at.states)};
  if (lstm) {
    inputs.insert(inputs.end(), {r.in(at.states + 1), join(r, at.peepholes, 3), norm_scales,
                                 normalised ? biases : kNoValue, join(r, at.projection), join(r, at.projection + 1)});
    outputs.push_back(r.replace_variable(at.states + 1));
  }
  ops::Recurrence op;
  op.cell = std::move(cell);
  r.add_node(share(std::move(op)), std::move(inputs), std::move(outputs));
}

bool is_plain_integer_lstm(const OperatorReader& r, const Places& at) {
  const Value* cell_state = r.input_value(at.states + 1);
  return is_integer_model(r) && cell_state != nullptr && is_fixed_point_cell(cell_state->type) &&
         r.intermediate_type(kHiddenIntermediate).scale != 0 && r.in(at.projection) == kNoValue &&
         r.in(at.peepholes + 1) == kNoValue && r.in(at.norm_scales + 1) == kNoValue;
}

Status finish_integer_lstm(OperatorReader& r, const RecurrentCell& cell, const Places& at) {
  ops::IntegerRecurrence op;
  op.layer.coupled = r.in(at.input_weights) == kNoValue;
  op.layer.time_major = cell.time_major;
  op.layer.cell_clip = cell.cell_clip.limits_anything() ? cell.cell_clip.max : 0;
  op.layer.hidden = r.intermediate_type(kHiddenIntermediate);
  std::vector<ValueId> biases;
  for (size_t gate = op.layer.coupled ? 1 : 0; gate < 4; ++gate) biases.push_back(r.in(at.biases + gate));
  r.outputs = {r.outputs[0], r.replace_variable(at.states), r.replace_variable(at.states + 1)};
  r.inputs = {r.in(0),
              join(r, at.input_weights, 4),
              join(r, at.recurrent_weights, 4),
              r.apply(ops::Concatenate(), biases),
              r.in(at.states),
              r.in(at.states + 1)};
  return r.finish(std::move(op));
}

Status expect_outputs(const OperatorReader& r, size_t count) {
  if (r.outputs.size() == count) return {};
  return invalid_model("it has {} outputs, not {}; export the model again", r.outputs.size(), count);
}

Status finish_one_way(OperatorReader& r, const RecurrentCell& cell) {
  enum { kLstmStates = 18, kNormScales = 20 };
  RP_TRY(expect_outputs(r, 1));
  const Places at = cell.kind == Kind::kSimple ? rnn_places(1) : lstm_places(1, kLstmStates, kAbsent, kNormScales);
  if (is_plain_integer_lstm(r, at)) return finish_integer_lstm(r, cell, at);
  add_direction(r, cell, at, r.in(0), kNoValue, r.outputs[0]);
  return {};
}

// A second input goes to both directions if it has weights, and else takes the first's place going backwards.
Status finish_both_ways(OperatorReader& r, RecurrentCell cell, const Places& forward, const Places& backward,
                        size_t second_input, bool merged) {
  RP_TRY(expect_outputs(r, merged ? 1 : 2));
  const std::vector<ValueId> results = merged ? std::vector{r.graph.add_value({}), r.graph.add_value({})} : r.outputs;
  const ValueId second = r.in(second_input);
  const bool weighted = r.in(backward.second_input_weights - 1) != kNoValue;  // The last of the forward ones.
  add_direction(r, cell, forward, r.in(0), weighted ? second : kNoValue, results[0]);
  cell.reverse = true;
  add_direction(r, cell, backward, second != kNoValue && !weighted ? second : r.in(0), weighted ? second : kNoValue,
                results[1]);
  if (!merged) return {};
  r.inputs = results;
  ops::Concatenate op;
  op.axis = -1;
  return r.finish(std::move(op));
}

// One step with one matrix for all gates, from the plain operators.
Status finish_basic_lstm(OperatorReader& r) {
  enum { kInput, kOutputState, kWeights, kBias, kCellState };
  RP_TRY(expect_outputs(r, 4));
  const auto emit = [&](ValueId value, ValueId output) { r.add_node(share(ops::Convert()), {value}, {output}); };
  const auto apply = [&](Opcode opcode, ValueId x) {
    ops::Unary op;
    op.opcode = opcode;
    return r.apply(op, {x});
  };
  ops::Concatenate concatenate;
  concatenate.axis = -1;
  const ValueId joined = r.apply(concatenate, {as_floats(r, r.in(kInput)), as_floats(r, r.in(kOutputState))});
  const ValueId sums = multiply(r, joined, r.in(kWeights), as_floats(r, r.in(kBias)), DynamicQuantization::kNone);
  ValueId last_axis = kNoValue;
  RP_TRY(r.add_integers({-1}, last_axis));
  enum { kTaken, kCandidate, kKept, kShown, kGates };
  std::vector<ValueId> gates(kGates);
  for (ValueId& gate : gates) gate = r.graph.add_value({});
  r.add_node(share(ops::Split()), {last_axis, sums}, gates);
  const auto gated = [&](size_t gate, ValueId x) {
    return binary(r, Opcode::kMul, apply(Opcode::kLogistic, gates[gate]), x);
  };
  const ValueId taken = gated(kTaken, apply(Opcode::kTanh, gates[kCandidate]));
  const ValueId cell = binary(r, Opcode::kAdd, taken, gated(kKept, as_floats(r, r.in(kCellState))));
  const ValueId output = gated(kShown, apply(Opcode::kTanh, cell));
  const ValueId results[] = {output, cell, joined, sums};
  for (size_t i = 0; i < std::size(results); ++i) emit(results[i], r.outputs[i]);
  emit(output, r.replace_variable(kOutputState));
  emit(cell, r.replace_variable(kCellState));
  return {};
}

}  // namespace

Status read_rnn(OperatorReader& r) {
  enum { kActivation, kAsymmetric };
  RecurrentCell cell;
  RP_TRY(read_simple_cell(r.options(OptionsType::kRnn), kActivation, kAsymmetric, cell));
  return finish_one_way(r, cell);
}

Status read_unidirectional_sequence_rnn(OperatorReader& r) {
  enum { kTimeMajor, kActivation, kAsymmetric };
  const Table options = r.options(OptionsType::kSequenceRnn);
  RecurrentCell cell{.time_major = options.flag(kTimeMajor)};
  RP_TRY(read_simple_cell(options, kActivation, kAsymmetric, cell));
  return finish_one_way(r, cell);
}

Status read_bidirectional_sequence_rnn(OperatorReader& r) {
  enum { kTimeMajor, kActivation, kMerged, kAsymmetric };
  enum { kForward = 1, kBackward = 5, kSecondInput = 9, kForwardSecond, kBackwardSecond };
  const Table options = r.options(OptionsType::kBidirectionalSequenceRnn);
  RecurrentCell cell{.time_major = options.flag(kTimeMajor)};
  RP_TRY(read_simple_cell(options, kActivation, kAsymmetric, cell));
  return finish_both_ways(r, cell, rnn_places(kForward, kForwardSecond), rnn_places(kBackward, kBackwardSecond),
                          kSecondInput, options.flag(kMerged));
}

Status read_lstm(OperatorReader& r) {
  enum { kIsBasic = 3, kAsymmetric };
  const Table options = r.options(OptionsType::kLstm);
  if (options.flag(kIsBasic)) return finish_basic_lstm(r);
  RecurrentCell cell{.time_major = true};
  RP_TRY(read_lstm_cell(options, kAsymmetric, cell));
  return finish_one_way(r, cell);
}

Status read_unidirectional_sequence_lstm(OperatorReader& r) {
  enum { kTimeMajor = 3, kAsymmetric };
  const Table options = r.options(OptionsType::kUnidirectionalSequenceLstm);
  RecurrentCell cell{.time_major = options.flag(kTimeMajor)};
  RP_TRY(read_lstm_cell(options, kAsymmetric, cell));
  return finish_one_way(r, cell);
}

Status read_bidirectional_sequence_lstm(OperatorReader& r) {
  enum { kMerged = 3, kTimeMajor, kAsymmetric };
  enum {
    kForward = 1,
    kBackward = 18,
    kForwardStates = 35,
    kBackwardStates = 37,
    kSecondInput = 39,
    kForwardSecond,
    kBackwardSecond = 44
  };
  const Table options = r.options(OptionsType::kBidirectionalSequenceLstm);
  RecurrentCell cell{.time_major = options.flag(kTimeMajor, true)};
  RP_TRY(read_lstm_cell(options, kAsymmetric, cell));
  return finish_both_ways(r, cell, lstm_places(kForward, kForwardStates, kForwardSecond, kAbsent),
                          lstm_places(kBackward, kBackwardStates, kBackwardSecond, kAbsent), kSecondInput,
                          options.flag(kMerged));
}

Status read_svdf(OperatorReader& r) {
  enum { kRank, kActivation, kAsymmetric };
  enum { kInput, kFeatureWeights, kTimeWeights, kBias, kState };
  const Table options = r.options(OptionsType::kSvdf);
  RP_TRY(expect_outputs(r, 1));
  ops::FilterOverTime op;
  op.rank = options.get<int32_t>(kRank);
  // The integer kernel of TensorFlow Lite demands a ReLU in the options, and doesn't apply it.
  if (!is_integer_model(r)) RP_TRY(read_cell_activation(options, kActivation, op.activation));
  r.sign_hybrid_weights(kTimeWeights);
  const ValueId features =
      multiply(r, r.in(kInput), join(r, kFeatureWeights), kNoValue, read_dynamic(options, kAsymmetric));
  r.outputs.push_back(r.replace_variable(kState));
  r.inputs = {features, as_floats(r, r.in(kTimeWeights)), r.in(kState), join(r, kBias)};
  return r.finish(op);
}

}  // namespace rp::tflite
