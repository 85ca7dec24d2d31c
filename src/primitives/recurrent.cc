#include "primitives/recurrent.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/elements.h"
#include "base/watch.h"

namespace rp {
namespace {

using Kind = RecurrentCell::Kind;

// Several partial sums, so that additions need not wait for each other.
template <class Weight>
float dot_product(const Weight* weights, const float* x, int64_t count) {
  constexpr int kLanes = 16;
  float partial[kLanes] = {};
  int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes) {
#pragma GCC unroll 16
    for (int lane = 0; lane < kLanes; ++lane) partial[lane] += static_cast<float>(weights[i + lane]) * x[i + lane];
  }
  float sum = 0;
  for (; i < count; ++i) sum += static_cast<float>(weights[i]) * x[i];
  for (const float part : partial) sum += part;
  return sum;
}

float logistic(float x) { return 1 / (1 + std::exp(-x)); }

float activate(const Activation& activation, float x) {
  if (activation.op == Opcode::kClamp) return static_cast<float>(activation.range.apply(x));
  return activation.op == Opcode::kTanh ? std::tanh(x) : logistic(x);
}

void round_to_grid(const TensorType& grid, float* values, int64_t count) {
  for (int64_t i = 0; grid.scale != 0 && i < count; ++i) {
    values[i] = static_cast<float>(quantize(grid, values[i]) - grid.zero_point) * grid.scale;
  }
}

// One step in time of one sequence.
class Stepper {
 public:
  Stepper(const RecurrentCell& layer, const Instruction& instruction, void* scratch)
      : layer_(layer),
        inputs_(instruction.inputs),
        width_(inputs_[Recurrent::kGates]->shape.last()),
        cells_(width_ / layer.gates()),
        outputs_(instruction.outputs[0]->shape.last()),
        gates_(static_cast<float*>(scratch)),
        hidden_(gates_ + width_),
        rounded_(hidden_ + cells_) {}

  void step(const float* from_input, float* output, float* cell) {
    std::copy_n(from_input, width_, gates_);
    add_product(*inputs_[Recurrent::kWeights], output, gates_);
    if (layer_.kind == Kind::kSimple) {
      for (int64_t i = 0; i < cells_; ++i) hidden_[i] = activate(layer_.activation, gates_[i]);
    } else {
      update_lstm(cell);
    }
    if (const Operand* projection = inputs_[Recurrent::kProjection]) {
      round_to_grid(layer_.hidden_grid, hidden_, cells_);
      const float* bias = floats(Recurrent::kProjectionBias);
      for (int64_t i = 0; i < outputs_; ++i) output[i] = bias != nullptr ? bias[i] : 0;
      add_product(*projection, hidden_, output);
      for (int64_t i = 0; i < outputs_; ++i) output[i] = static_cast<float>(layer_.projection_clip.apply(output[i]));
    } else {
      std::copy_n(hidden_, cells_, output);
    }
    round_to_grid(layer_.output_grid, output, outputs_);
  }

 private:
  const float* floats(Recurrent::Input input) const {
    return inputs_[input] != nullptr ? inputs_[input]->as<float>() : nullptr;
  }

  const float* quantize_dynamically(const float* x, int64_t count) {
    const auto [min, max] = std::minmax_element(x, x + count);
    const DynamicRange range(layer_.dynamic, *min, *max);
    std::copy_n(x, count, rounded_);
    round_to_grid({DataType::kInt8, range.scale, range.zero_point}, rounded_, count);
    return rounded_;
  }

  void add_product(const Operand& matrix, const float* x, float* sums) {
    const int64_t rows = matrix.shape[0];
    const int64_t depth = matrix.shape.last();
    if (matrix.rank() == 1) {
      for (int64_t row = 0; row < rows; ++row) sums[row] += matrix.as<float>()[row] * x[row % cells_];
    } else if (matrix.type.data == DataType::kFloat32) {
      for (int64_t row = 0; row < rows; ++row) sums[row] += dot_product(matrix.as<float>() + row * depth, x, depth);
    } else {
      if (layer_.dynamic != DynamicQuantization::kNone) x = quantize_dynamically(x, depth);
      for (int64_t row = 0; row < rows; ++row) {
        sums[row] += dot_product(matrix.as<int8_t>() + row * depth, x, depth) * matrix.type.scale_at(row);
      }
    }
  }

  // Adds the gate's peephole, unless that is negative, and normalises it.
  const float* finish_gate(int64_t gate, int64_t peephole, const float* cell) {
    float* values = gates_ + gate * cells_;
    if (const float* weights = floats(Recurrent::kPeepholes); weights != nullptr && peephole >= 0) {
      for (int64_t i = 0; i < cells_; ++i) values[i] += weights[peephole * cells_ + i] * cell[i];
    }
    const float* scales = floats(Recurrent::kNormScale);
    if (scales == nullptr) return values;
    const auto count = static_cast<float>(cells_);
    float mean = 0;
    float variance = 0;
    for (int64_t i = 0; i < cells_; ++i) mean += values[i] / count;
    for (int64_t i = 0; i < cells_; ++i) variance += (values[i] - mean) * (values[i] - mean) / count;
    const float inverse = 1 / std::sqrt(variance + Recurrent::kLeastVariance);
    const float* bias = floats(Recurrent::kNormBias);
    for (int64_t i = 0, at = gate * cells_; i < cells_; ++i, ++at)
      values[i] = (values[i] - mean) * inverse * scales[at] + bias[at];
    return values;
  }

  void update_lstm(float* cell) {
    const int64_t second = layer_.kind == Kind::kLstm ? 1 : 0;
    const float* input = second != 0 ? finish_gate(0, 0, cell) : nullptr;
    const float* forget = finish_gate(second, second, cell);
    const float* candidate = finish_gate(second + 1, -1, cell);
    for (int64_t i = 0; i < cells_; ++i) {
      const float kept = logistic(forget[i]);
      const float taken = input != nullptr ? logistic(input[i]) : 1 - kept;
      cell[i] = static_cast<float>(
          layer_.cell_clip.apply(kept * cell[i] + taken * activate(layer_.activation, candidate[i])));
    }
    const float* output = finish_gate(second + 2, second + 1, cell);
    for (int64_t i = 0; i < cells_; ++i) hidden_[i] = logistic(output[i]) * activate(layer_.activation, cell[i]);
  }

  const RecurrentCell& layer_;
  const std::vector<Operand*>& inputs_;
  int64_t width_;
  int64_t cells_;
  int64_t outputs_;
  float* gates_;
  float* hidden_;
  float* rounded_;
};

bool is_valid_matrix(const Operand& matrix) {
  const TensorType& type = matrix.type;
  if (type.data == DataType::kFloat32) return true;
  if (type.data != DataType::kInt8 || matrix.rank() != 2) return false;
  if (!type.channels) return type.zero_point == 0;
  const std::vector<int32_t>& zeros = type.channels->zero_points;
  return type.channels->axis == 0 && std::ssize(zeros) == matrix.shape[0] &&
         std::count(zeros.begin(), zeros.end(), 0) == matrix.shape[0];
}

// Gives the operands their documented shapes, or fails. Sets `outputs`.
Status fit_operands(Builder& b, const RecurrentCell& cell, std::vector<Operand*>& in, int64_t& outputs) {
  const Shape& gates = in[Recurrent::kGates]->shape;
  const int64_t batch = gates[cell.time_major ? 1 : 0];
  const int64_t cells = gates.last() / cell.gates();
  outputs = in[Recurrent::kProjection] != nullptr ? in[Recurrent::kProjection]->shape[0] : cells;
  if (gates.rank() != 3 || cells * cell.gates() != gates.last() || cells == 0 || outputs == 0 ||
      (in[Recurrent::kCell] == nullptr) != (cell.kind == Kind::kSimple) ||
      (in[Recurrent::kNormScale] == nullptr) != (in[Recurrent::kNormBias] == nullptr)) {
    return invalid_model("its weights and states don't make a recurrent cell; export the model again");
  }
  const bool diagonal = in[Recurrent::kWeights]->rank() == 1 && outputs == cells;
  const struct {
    const char* name;
    Shape shape;
  } wanted[Recurrent::kInputCount] = {
      {"input", gates},
      {"recurrent weights", diagonal ? Shape{gates.last()} : Shape{gates.last(), outputs}},
      {"output state", {batch, outputs}},
      {"cell state", {batch, cells}},
      {"peepholes", {cell.gates() - 1, cells}},
      {"normalisation's scales", {cell.gates(), cells}},
      {"biases", {cell.gates(), cells}},
      {"projection", {outputs, cells}},
      {"projection's bias", {outputs}},
  };
  for (size_t i = 0; i < in.size(); ++i) {
    if (in[i] == nullptr) continue;
    const auto& [name, shape] = wanted[i];
    RP_TRY(shape.validate());
    const bool matrix = i == Recurrent::kWeights || i == Recurrent::kProjection;
    if (matrix ? in[i]->shape != shape : in[i]->elements() != shape.elements()) {
      return invalid_data("its {} must have shape {}, not {}; keep the batch size that the model was exported with",
                          name, shape, in[i]->shape);
    }
    if (matrix ? !is_valid_matrix(*in[i]) : in[i]->type.data != DataType::kFloat32) {
      return unsupported("its {} can't be {} with these scales; convert the model with other options", name,
                         in[i]->type.data);
    }
    in[i] = b.reshape(in[i], shape);
  }
  return {};
}

}  // namespace

size_t Recurrent::scratch_bytes(const Instruction& instruction) const {
  return byte_size(DataType::kFloat32,
                   3 * instruction.inputs[kGates]->shape.last() + instruction.outputs[0]->shape.last());
}

Status Recurrent::run(const Instruction& instruction, void* scratch) const {
  const Operand& input = *instruction.inputs[kGates];
  const int64_t batch = input.shape[cell.time_major ? 1 : 0];
  const int64_t time = input.shape[cell.time_major ? 0 : 1];
  for (size_t state = 1; state < instruction.outputs.size(); ++state) {
    std::memcpy(instruction.outputs[state]->data, instruction.inputs[kOutput + state - 1]->data,
                instruction.outputs[state]->bytes());
  }
  const auto row = [](const Operand* matrix, int64_t index) {
    return matrix->as<float>() + index * matrix->shape.last();
  };
  Stepper stepper(cell, instruction, scratch);
  Pacer pacer;
  for (int64_t n = 0; n < batch; ++n) {
    float* output = row(instruction.outputs[1], n);
    float* memory = cell.kind == Kind::kSimple ? nullptr : row(instruction.outputs[2], n);
    for (int64_t step = 0; step < time; ++step) {
      RP_TRY(pacer.step(instruction.inputs[kWeights]->elements()));
      const int64_t t = cell.reverse ? time - 1 - step : step;
      const int64_t index = cell.time_major ? t * batch + n : n * time + t;
      stepper.step(row(&input, index), output, memory);
      std::copy_n(output, instruction.outputs[0]->shape.last(), row(instruction.outputs[0], index));
    }
  }
  return {};
}

std::vector<Operand*> recur(Builder& b, const RecurrentCell& cell, std::vector<Operand*> inputs) {
  inputs.resize(Recurrent::kInputCount);
  int64_t outputs = 0;
  if (b.failed() || !b.check(fit_operands(b, cell, inputs, outputs))) return std::vector<Operand*>(3, b.failure());
  std::vector<Operand*> results{b.result(DataType::kFloat32, inputs[Recurrent::kGates]->shape.with(2, outputs))};
  for (const Operand* state : {inputs[Recurrent::kOutput], inputs[Recurrent::kCell]}) {
    if (state != nullptr) results.push_back(b.result(DataType::kFloat32, state->shape));
  }
  auto step = std::make_shared<Recurrent>();
  step->cell = cell;
  b.emit(std::move(step), std::move(inputs), results);
  return results;
}

}  // namespace rp
