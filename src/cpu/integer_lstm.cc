// The fixed-point LSTM, with the reference's bits: products through the GEMM kernels, and activations on vectors.
#include "primitives/integer_lstm.h"

#include <cstring>

#include "base/watch.h"
#include "cpu/operators.h"
#include "cpu/panels.h"

namespace rp::cpu {
namespace {

// Steps whose inputs are multiplied together.
constexpr int64_t kStepsAtOnce = 24;

// Rows of int8 times constant weights, added to gates.
class GateProduct {
 public:
  GateProduct(const Tier& tier, const Operand& weights, const TensorType& x, int64_t rows, ThreadScratch& scratch)
      : tier_(tier),
        weights_(weights),
        gates_(weights.shape[0]),
        padded_gates_(round_up(gates_, tier.lanes)),
        depth_(weights.shape[1]),
        packer_(tier, true, 1, depth_),
        panels_(choose_panels(tier, Arithmetic::kBytesToFloat, gates_, rows)),
        widens_(tier.bytes.widen_inputs != nullptr),
        row_bytes_(packer_.bytes_for(widens_ ? 2 : 1)),
        zero_points_(kStepsAtOnce, x.zero_point + 128 - tier.bytes.input_offset),
        ones_(static_cast<size_t>(std::max(panels_[0].width, kStepsAtOnce)), 1),
        staged_(scratch.add(static_cast<size_t>(rows) * row_bytes_)),
        flipped_(scratch.add(static_cast<size_t>(depth_))),
        sums_(scratch.add(byte_size(DataType::kFloat32, rows * padded_gates_))) {
    for (int64_t gate = 0; gate < gates_; ++gate)
      factors_.push_back(IntegerLstm::to_gate(weights.type.scale_at(gate), x));
  }

  Status pack(WeightStore& store) {
    Buffer scratch;
    RP_TRY(scratch.reserve(packer_.scratch_bytes()));
    const size_t sums_offset = packer_.bytes_for(padded_gates_);
    const auto pack = [&](std::byte* packed) {
      auto* sums = reinterpret_cast<int32_t*>(packed + sums_offset);
      for (const Panel& panel : panels_) {
        packer_.pack({&weights_, 0, depth_, 1, 1, depth_}, panel, packed + packer_.bytes_for(panel.first_column),
                     sums + panel.first_column, scratch.data());
      }
      for (int64_t gate = 0; gate < padded_gates_; ++gate) sums[gate] = -sums[gate];
    };
    const WeightStore::Layout layout{reinterpret_cast<intptr_t>(&tier_.bytes), kLstmPanels, gates_, depth_,
                                     panels_[0].width};
    return store.get(weights_, layout, sums_offset + byte_size(DataType::kInt32, padded_gates_), pack, packed_);
  }

  void multiply(const int8_t* x, int64_t stride, int64_t count, std::byte* scratch) const {
    const std::byte* rows[kStepsAtOnce];
    const auto depth = static_cast<size_t>(depth_);
    for (int64_t i = 0; i < count; ++i) {
      std::byte* row = scratch + staged_ + static_cast<size_t>(i) * row_bytes_;
      tier_.map.flip_top_bits({.inputs = {{reinterpret_cast<const std::byte*>(x + i * stride)}},
                               .output = widens_ ? scratch + flipped_ : row,
                               .rows = 1,
                               .length = depth});
      if (widens_) tier_.bytes.widen_inputs(scratch + flipped_, depth, row);
      rows[i] = row;
    }
    const DepthRun run{0, row_bytes_};
    GemmTask task{.rows = rows,
                  .row_count = static_cast<size_t>(count),
                  .runs = &run,
                  .run_count = 1,
                  .output_stride = byte_size(DataType::kFloat32, padded_gates_),
                  .scales = ones_.data(),
                  .row_terms = zero_points_.data(),
                  .row_scales = ones_.data(),
                  .bias = kNoBias,
                  .min = Clamp{}.min,
                  .max = Clamp{}.max,
                  .prefetch = packed_.get()};
    const auto* negated_sums = reinterpret_cast<const int32_t*>(packed_.get() + packer_.bytes_for(padded_gates_));
    for (const Panel& panel : panels_) {
      task.panel = packed_.get() + packer_.bytes_for(panel.first_column);
      task.columns = static_cast<size_t>(panel.width);
      task.output = scratch + sums_ + byte_size(DataType::kFloat32, panel.first_column);
      task.integer_bias = negated_sums + panel.first_column;
      panel.kernel.run(task);
    }
  }

  // With `bias` the gates start here.
  void add_to_gates(int64_t row, const int32_t* bias, int16_t* gates, const std::byte* scratch) const {
    const float* sums = reinterpret_cast<const float*>(scratch + sums_) + row * padded_gates_;
    for (size_t i = 0; i < factors_.size(); ++i) {
      const auto sum = static_cast<int32_t>(int64_t{static_cast<int32_t>(sums[i])} + (bias != nullptr ? bias[i] : 0));
      gates[i] = saturated_short(factors_[i].times(sum) + (bias != nullptr ? 0 : gates[i]));
    }
  }

 private:
  const Tier& tier_;
  const Operand& weights_;
  int64_t gates_;
  int64_t padded_gates_;
  int64_t depth_;
  PanelPacker packer_;
  std::vector<Panel> panels_;
  bool widens_;
  size_t row_bytes_;
  std::vector<int32_t> zero_points_;
  std::vector<float> ones_;
  size_t staged_, flipped_, sums_;
  std::vector<FixedFactor> factors_;
  WeightStore::Packed packed_;  // The panels, and after them the sums of their columns, negated.
};

class IntegerLstmOperator final : public Kernel {
 public:
  IntegerLstmOperator(const Tier& tier, const Instruction& instruction)
      : Kernel("integer_lstm"),
        map_(tier.map),
        instruction_(instruction),
        layer_(*instruction.as<IntegerLstm>()),
        rules_(layer_, in(IntegerLstm::kCell).type),
        cells_(in(IntegerLstm::kRecurrentWeights).shape[1]),
        from_input_(tier, in(IntegerLstm::kWeights), in(IntegerLstm::kSequence).type, kStepsAtOnce, scratch_),
        from_output_(tier, in(IntegerLstm::kRecurrentWeights), in(IntegerLstm::kOutput).type, 1, scratch_),
        gates_(scratch_.add(byte_size(DataType::kInt16, 4 * cells_))) {
    add_scratch(scratch_.stride);
  }

  Status pack(WeightStore& store) {
    RP_TRY(from_input_.pack(store));
    return from_output_.pack(store);
  }

  Status run(ThreadPool& /*pool*/, std::byte* scratch) override {
    const Operand& x = in(IntegerLstm::kSequence);
    const int64_t batch = x.shape[layer_.time_major ? 1 : 0];
    const int64_t time = x.shape[layer_.time_major ? 0 : 1];
    const int64_t step = layer_.time_major ? batch : 1;
    const auto start = [&](size_t output, IntegerLstm::Input input) {
      return std::memcpy(instruction_.outputs[output]->data, in(input).data, in(input).bytes());
    };
    auto* output = static_cast<int8_t*>(start(1, IntegerLstm::kOutput));
    auto* state = static_cast<int16_t*>(start(2, IntegerLstm::kCell));
    auto* gates = reinterpret_cast<int16_t*>(scratch + gates_);
    for (int64_t n = 0; n < batch; ++n, output += cells_, state += cells_) {
      for (int64_t t = 0, index = layer_.time_major ? n : n * time; t < time; ++t, index += step) {
        if (t % kStepsAtOnce == 0) {
          RP_TRY(check_interrupt());
          from_input_.multiply(x.as<int8_t>() + index * x.shape[2], step * x.shape[2], std::min(kStepsAtOnce, time - t),
                               scratch);
        }
        from_input_.add_to_gates(t % kStepsAtOnce, in(IntegerLstm::kBias).as<int32_t>(), gates, scratch);
        from_output_.multiply(output, 0, 1, scratch);
        from_output_.add_to_gates(0, nullptr, gates, scratch);
        update(gates, state, output);
        std::copy_n(output, cells_, instruction_.outputs[0]->as<int8_t>() + index * cells_);
      }
    }
    return {};
  }

 private:
  const Operand& in(IntegerLstm::Input input) const { return *instruction_.inputs[input]; }

  static void activate(MapKernels::Function function, const int16_t* x, int64_t count, int whole_bits, int16_t* y) {
    function({.inputs = {{reinterpret_cast<const std::byte*>(x)}},
              .output = reinterpret_cast<std::byte*>(y),
              .rows = 1,
              .length = static_cast<size_t>(count),
              .p = {static_cast<float>(whole_bits)}});
  }

  void update(int16_t* gates, int16_t* state, int8_t* output) const {
    constexpr int kBits = IntegerLstm::kGateWholeBits;
    const int16_t* kept = gates + (layer_.coupled ? 0 : cells_);
    int16_t* candidate = gates + (layer_.coupled ? 1 : 2) * cells_;
    int16_t* shown = candidate + cells_;
    activate(map_.fixed_logistic, gates, candidate - gates, kBits, gates);
    activate(map_.fixed_tanh, candidate, cells_, kBits, candidate);
    activate(map_.fixed_logistic, shown, cells_, kBits, shown);
    for (int64_t i = 0; i < cells_; ++i) {
      state[i] = rules_.next_state(state[i], kept[i], candidate[i], layer_.coupled ? INT16_MAX - kept[i] : gates[i]);
    }
    activate(map_.fixed_tanh, state, cells_, rules_.whole_bits, gates);
    for (int64_t i = 0; i < cells_; ++i) output[i] = rules_.output(shown[i], gates[i]);
  }

  const MapKernels& map_;
  const Instruction& instruction_;
  const IntegerLstm& layer_;
  IntegerLstmCell rules_;
  int64_t cells_;
  ThreadScratch scratch_;
  GateProduct from_input_;
  GateProduct from_output_;
  size_t gates_;
};

// The kernels give sums as floats.
bool sums_are_whole_floats(const Operand& weights) {
  constexpr int64_t kMostMagnitude = (1 << 24) / UINT8_MAX;
  const int64_t depth = weights.shape[1];
  for (int64_t row = 0; 128 * depth > kMostMagnitude && row < weights.shape[0]; ++row) {
    int64_t magnitude = 0;
    for (int64_t i = 0; i < depth; ++i) magnitude += std::abs(weights.as<int8_t>()[row * depth + i]);
    if (magnitude > kMostMagnitude) return false;
  }
  return true;
}

}  // namespace

bool integer_lstm_fits(const Instruction& instruction) {
  const auto fits = [&](IntegerLstm::Input input) {
    const Operand& weights = *instruction.inputs[input];
    return weights.constant() && weights.elements() > 0 && sums_are_whole_floats(weights);
  };
  return fits(IntegerLstm::kWeights) && fits(IntegerLstm::kRecurrentWeights);
}

Status make_integer_lstm(const Target& target, const Instruction& instruction, KernelPtr& kernel) {
  auto lstm = std::make_unique<IntegerLstmOperator>(target.tier, instruction);
  RP_TRY(lstm->pack(target.weights));
  kernel = std::move(lstm);
  return {};
}

}  // namespace rp::cpu
