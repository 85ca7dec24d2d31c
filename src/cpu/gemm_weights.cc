#include "cpu/gemm_weights.h"

#include <bit>
#include <cstring>

#include "cpu/requantization.h"
#include "cpu/slim_weights.h"
#include "primitives/epilogue.h"
#include "selection/kept.h"

namespace rp::cpu {
namespace {

constexpr bool kKeepsSlim = kKeepsAny<Part::kFloat16, Part::kCompressedWeights>;
constexpr int64_t kLeastMatrixRows = 6;  // Fewer are as fast in vectors.

// A Conv may run in bands of any number of pixels, whose floats must all be added in the same order.
bool must_stay_paired(const Tier& tier, const Instruction& instruction, Arithmetic arithmetic) {
  return arithmetic == Arithmetic::kFloat && instruction.primitive->kind() == PrimitiveKind::kConv &&
         paired_halves(tier, arithmetic, instruction.outputs[0]->shape.last()) != 0;
}

// A small product stays on one thread.
int sharing_threads(const Target& target, const GemmGeometry& g) {
  const int64_t work = std::max<int64_t>(g.pixels(), 4) * g.window.taps() * g.depth * g.columns / target.tier.lanes;
  return g.images * g.groups == 1 && target.tasks_for(work) > 1 && g.pixels() < rows_worth_sharing(g) * target.threads
             ? target.threads
             : 1;
}

}  // namespace

// Threads that share out columns pass all inputs and outputs between their caches, at twice the cost of reading
// weights.
int64_t rows_worth_sharing(const GemmGeometry& g) {
  constexpr int64_t kTwoTiles = 12;
  const int64_t weights = g.window.taps() * g.depth * g.columns / (g.dynamic != DynamicQuantization::kNone ? 4 : 1);
  return weights <= 2 * g.pixels() * (g.depth + g.columns) ? kTwoTiles : kRowsWorthSharing;
}

GemmWeights::GemmWeights(const Target& target, const Instruction& instruction, const GemmGeometry& geometry,
                         int64_t runs, int64_t run_depth)
    : target_(target),
      instruction_(instruction),
      g_(geometry),
      arithmetic_(arithmetic_of(instruction)),
      runs_(runs),
      run_depth_(run_depth),
      packer_(target.tier, arithmetic_ != Arithmetic::kFloat, runs, run_depth),
      padded_columns_(round_up(geometry.columns, target.tier.lanes)),
      prepacked_(instruction.inputs[1]->constant()),
      slim_(kKeepsSlim && prepacked_ && !must_stay_paired(target.tier, instruction, arithmetic_) &&
            keeps_weights_slim(target, arithmetic_, geometry, packer_.bytes_for(padded_columns_))),
      on_matrix_unit_(target.tier.matrix != nullptr && arithmetic_ != Arithmetic::kFloat &&
                      geometry.pixels() >= kLeastMatrixRows && packer_.bytes_for(1) >= MatrixKernels::kLeastDepthBytes),
      panels_(cut_into_panels()),
      matrix_bytes_(offset_of(panels_.back().first_column) +
                    static_cast<size_t>(packer_.steps()) * step_bytes(panels_.back())) {}

std::vector<Panel> GemmWeights::cut_into_panels() const {
  const Tier& tier = target_.tier;
  if (slim_) return choose_slim_panels(tier, arithmetic_, g_.columns);
  if (on_matrix_unit_) return choose_matrix_panels(tier, arithmetic_, g_.columns);
  // Floats must pair alike however a band cuts the window into runs.
  const bool pairs = prepacked_ && (arithmetic_ == Arithmetic::kFloat ? g_.depth : packer_.run_steps()) % 2 == 0;
  return choose_paired_panels(tier, arithmetic_, g_.columns, pairs ? packer_.steps() : 0, g_.pixels(),
                              sharing_threads(target_, g_));
}

size_t GemmWeights::step_bytes(const Panel& panel) const {
  return slim_ ? slim_step_bytes(target_.tier, arithmetic_, panel) : static_cast<size_t>(4 * panel.width);
}

WeightMatrix GemmWeights::source(int64_t matrix) const {
  WeightMatrix result = g_.matrix(matrix);
  result.runs = runs_;
  result.run_depth = run_depth_;
  return result;
}

size_t GemmWeights::column_bytes() const {
  return arithmetic_ == Arithmetic::kFloat ? 4 : arithmetic_ == Arithmetic::kBytes ? 8 : 12;
}

GemmWeights::Columns GemmWeights::columns_at(std::byte* memory, const Panel& panel) const {
  auto* floats = reinterpret_cast<float*>(memory);
  if (arithmetic_ == Arithmetic::kFloat) return {nullptr, nullptr, floats};
  return {reinterpret_cast<int32_t*>(floats), floats + panel.width, floats + 2 * panel.width};
}

const int32_t* GemmWeights::sums_at(int64_t column) const {
  return arithmetic_ == Arithmetic::kFloat
             ? nullptr
             : reinterpret_cast<const int32_t*>(packed().data() + packed().size()) + column;
}

// With x' = x - zx and w' = w - zw, the sum of x'w' is that of xw, less zx times the column's sum, less zw times the
// row's, plus depth * zx * zw. All but the row's part goes into the bias. It may wrap, as the kernel's sums do.
void GemmWeights::fill_columns(int64_t matrix, const Panel& panel, const int32_t* sums, std::byte* memory) const {
  const int64_t channel = g_.matrix(matrix).first_channel + panel.first_column;
  const Columns columns = columns_at(memory, panel);
  std::memset(memory, 0, column_bytes() * static_cast<size_t>(panel.width));
  if (arithmetic_ != Arithmetic::kBytes) read_float_bias(instruction_.inputs[2], channel, panel.columns, columns.bias);
  if (arithmetic_ == Arithmetic::kFloat) return;
  read_output_scales(instruction_, channel, panel.columns, columns.scales);
  int64_t input_zero = 1;  // For kBytesToFloat, whose kernel multiplies by each row's own.
  int64_t input_offset = 0;
  if (arithmetic_ == Arithmetic::kBytes) {
    read_integer_bias(instruction_.inputs[2], channel, panel.columns, columns.integer_bias);
    input_zero = instruction_.inputs[0]->type.zero_point;
    input_offset = target_.tier.bytes.input_offset;
  }
  const int64_t zero_sum = runs_ * run_depth_ * signed_zero_point(instruction_.inputs[1]->type);
  for (int64_t i = 0; i < panel.columns; ++i) {
    columns.integer_bias[i] =
        static_cast<int32_t>(columns.integer_bias[i] - input_zero * (sums[i] - zero_sum) + input_offset * sums[i]);
  }
}

void GemmWeights::pack_panel(int64_t matrix, const Panel& panel, std::byte* packed, int32_t* sums,
                             std::byte* scratch) const {
  if (!kKeepsSlim || !slim_) return packer_.pack(source(matrix), panel, packed, sums, scratch);
  if (arithmetic_ == Arithmetic::kFloat) return pack_halves(target_.tier, source(matrix), panel, packed);
  std::byte* bytes = scratch + packer_.scratch_bytes();
  // Operands of 16 bits keep their tier's order, which stays within each vector.
  target_.tier.bytes.packed_rows == 2 ? packer_.pack(source(matrix), panel, bytes, sums, scratch)
                                      : packer_.pack_plainly(source(matrix), panel, bytes, sums, scratch);
  pack_nibbles(target_.tier, bytes, packer_.steps(), panel, packed);
}

Status GemmWeights::pack_constants() {
  if (!prepacked_) return {};
  const Operand& weights = *instruction_.inputs[1];
  const int64_t all_columns = g_.matrices * padded_columns_;
  const size_t sums_offset = packed().size();
  const bool has_sums = arithmetic_ != Arithmetic::kFloat;
  const WeightStore::Layout layout{reinterpret_cast<intptr_t>(&target_.tier.bytes),
                                   slim_ ? kSlimPanels : kPanels,
                                   g_.matrices,
                                   g_.columns,
                                   panels_[0].width,
                                   runs_,
                                   run_depth_,
                                   g_.first_matrix.column_stride,
                                   g_.first_matrix.depth_stride,
                                   (has_sums ? 2 : 0) + (panels_.back().paired ? 1 : 0)};
  Buffer scratch;
  RP_TRY(scratch.reserve(packer_.scratch_bytes() + (slim_ ? packer_.bytes_for(widest()) : 0)));
  const auto pack = [&](std::byte* packed) {
    for (int64_t matrix = 0; matrix < g_.matrices; ++matrix) {
      for (const Panel& panel : panels_) {
        const int64_t column = matrix * padded_columns_ + panel.first_column;
        pack_panel(matrix, panel, packed + offset_of(column),
                   has_sums ? reinterpret_cast<int32_t*>(packed + sums_offset) + column : nullptr, scratch.data());
      }
    }
  };
  const size_t bytes = sums_offset + (has_sums ? byte_size(DataType::kInt32, all_columns) : 0);
  RP_TRY(target_.weights.get(weights, layout, bytes, pack, packed_));
  return instruction_.inputs[2] == nullptr || instruction_.inputs[2]->constant() ? pack_columns() : Status();
}

// An entry of their own, because layers with other biases or scales may share the panels. Those stand for their layout.
Status GemmWeights::pack_columns() {
  Operand source = *instruction_.inputs[1];
  const Operand* bias = instruction_.inputs[2];
  if (bias != nullptr && bias->role != Operand::Role::kModelConstant) source.role = bias->role;
  const TensorType& x = instruction_.inputs[0]->type;
  const WeightStore::Layout layout{reinterpret_cast<intptr_t>(packed_.get()),
                                   kPanelColumns,
                                   static_cast<int>(arithmetic_),
                                   bias != nullptr ? reinterpret_cast<intptr_t>(bias->data) : 0,
                                   bias != nullptr ? static_cast<int>(bias->type.data) : 0,
                                   x.zero_point,
                                   std::bit_cast<int32_t>(x.scale),
                                   std::bit_cast<int32_t>(result_type(instruction_).scale)};
  const auto pack = [&](std::byte* memory) {
    for (int64_t matrix = 0; matrix < g_.matrices; ++matrix) {
      for (const Panel& panel : panels_) {
        const int64_t column = matrix * padded_columns_ + panel.first_column;
        fill_columns(matrix, panel, sums_at(column), memory + static_cast<size_t>(column) * column_bytes());
      }
    }
  };
  const size_t bytes = column_bytes() * static_cast<size_t>(g_.matrices * padded_columns_);
  return target_.weights.get(source, layout, bytes, pack, columns_);
}

size_t GemmWeights::scratch_bytes() const {
  const size_t columns = (column_bytes() + sizeof(int32_t)) * static_cast<size_t>(widest());
  return columns + (prepacked_ ? 0 : packer_.bytes_for(widest()) + packer_.scratch_bytes());
}

void GemmWeights::select(int64_t matrix, const Panel& panel, GemmTask& task, std::byte* scratch) const {
  const int64_t column = matrix * padded_columns_ + panel.first_column;
  const size_t bytes = column_bytes() * static_cast<size_t>(panel.width);
  const int32_t* sums = nullptr;
  if (prepacked_) {
    task.panel = packed_.get() + offset_of(column);
    sums = sums_at(column);
  } else {
    auto* new_sums = reinterpret_cast<int32_t*>(scratch + bytes);
    auto* packed = reinterpret_cast<std::byte*>(new_sums + panel.width);
    packer_.pack(source(matrix), panel, packed, new_sums, packed + packer_.bytes_for(panel.width));
    task.panel = packed;
    sums = new_sums;
  }
  std::byte* memory = scratch;
  if (columns_) {
    memory = const_cast<std::byte*>(columns_.get()) + static_cast<size_t>(column) * column_bytes();
  } else {
    fill_columns(matrix, panel, sums, memory);
  }
  const Columns columns = columns_at(memory, panel);
  task.integer_bias = columns.integer_bias;
  task.scales = columns.scales;
  task.bias = columns.bias;
}

}  // namespace rp::cpu
