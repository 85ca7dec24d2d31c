#include "cpu/gemm_weights.h"

#include <cstring>

#include "cpu/requantization.h"

namespace rp::cpu {
namespace {

constexpr int64_t kLeastMatrixRows = 6;  // Fewer are as fast in vectors.
constexpr size_t kColumnBytes = sizeof(int32_t) + 2 * sizeof(float);

// A small product stays on one thread.
int sharing_threads(const Target& target, const GemmGeometry& g) {
  const int64_t work = std::max<int64_t>(g.pixels(), 4) * g.window.taps() * g.depth * g.columns / target.tier.lanes;
  return g.images * g.groups == 1 && target.tasks_for(work) > 1 ? target.threads : 1;
}

}  // namespace

GemmWeights::GemmWeights(const Target& target, const Instruction& instruction, const GemmGeometry& geometry,
                         int64_t runs, int64_t run_depth)
    : target_(target),
      instruction_(instruction),
      g_(geometry),
      arithmetic_(arithmetic_of(instruction)),
      runs_(runs),
      run_depth_(run_depth),
      packer_(target.tier, arithmetic_ != Arithmetic::kFloat, runs, run_depth),
      on_matrix_unit_(target.tier.matrix != nullptr && arithmetic_ != Arithmetic::kFloat &&
                      geometry.pixels() >= kLeastMatrixRows && packer_.bytes_for(1) >= MatrixKernels::kLeastDepthBytes),
      panels_(on_matrix_unit_ ? choose_matrix_panels(target.tier, arithmetic_, geometry.columns)
                              : choose_panels(target.tier, arithmetic_, geometry.columns, geometry.pixels(),
                                              sharing_threads(target, geometry))),
      padded_columns_(round_up(geometry.columns, target.tier.lanes)),
      prepacked_(instruction.inputs[1]->constant()) {}

WeightMatrix GemmWeights::source(int64_t matrix) const {
  WeightMatrix result = g_.matrix(matrix);
  result.runs = runs_;
  result.run_depth = run_depth_;
  return result;
}

GemmWeights::Columns GemmWeights::columns_at(std::byte* memory, int64_t count, int64_t first) const {
  auto* floats = reinterpret_cast<float*>(memory) + first;
  return {reinterpret_cast<int32_t*>(floats), floats + count, floats + 2 * count};
}

// With x' = x - zx and w' = w - zw, the sum of x'w' is that of xw, less zx times the column's sum, less zw times the
// row's, plus depth * zx * zw. All but the row's part goes into the bias. It may wrap, as the kernel's sums do.
void GemmWeights::fill_columns(int64_t matrix, const Panel& panel, const int32_t* sums, const Columns& columns) const {
  const int64_t channel = g_.matrix(matrix).first_channel + panel.first_column;
  for (void* list : {static_cast<void*>(columns.integer_bias), static_cast<void*>(columns.scales),
                     static_cast<void*>(columns.bias)}) {
    std::memset(list, 0, static_cast<size_t>(4 * panel.width));
  }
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

Status GemmWeights::pack_constants() {
  if (!prepacked_) return {};
  const Operand& weights = *instruction_.inputs[1];
  const int64_t all_columns = g_.matrices * padded_columns_;
  const size_t sums_offset = packer_.bytes_for(all_columns);
  const WeightStore::Layout layout{reinterpret_cast<intptr_t>(&target_.tier.bytes),
                                   arithmetic_ == Arithmetic::kFloat ? 0 : 1,
                                   g_.matrices,
                                   g_.columns,
                                   panels_[0].width,
                                   runs_,
                                   run_depth_,
                                   g_.first_matrix.column_stride,
                                   g_.first_matrix.depth_stride};
  Buffer scratch;
  RP_TRY(scratch.reserve(packer_.scratch_bytes()));
  const auto pack = [&](std::byte* packed) {
    for (int64_t matrix = 0; matrix < g_.matrices; ++matrix) {
      for (const Panel& panel : panels_) {
        const int64_t column = matrix * padded_columns_ + panel.first_column;
        packer_.pack(source(matrix), panel, packed + packer_.bytes_for(column),
                     reinterpret_cast<int32_t*>(packed + sums_offset) + column, scratch.data());
      }
    }
  };
  RP_TRY(target_.weights.get(weights, layout, sums_offset + byte_size(DataType::kInt32, all_columns), pack, packed_));

  if (instruction_.inputs[2] != nullptr && !instruction_.inputs[2]->constant()) return {};
  RP_TRY(columns_.reserve(kColumnBytes * static_cast<size_t>(all_columns)));
  for (int64_t matrix = 0; matrix < g_.matrices; ++matrix) {
    for (const Panel& panel : panels_) {
      const int64_t column = matrix * padded_columns_ + panel.first_column;
      fill_columns(matrix, panel, reinterpret_cast<const int32_t*>(packed_.get() + sums_offset) + column,
                   columns_at(columns_.data(), all_columns, column));
    }
  }
  return {};
}

size_t GemmWeights::scratch_bytes() const {
  const size_t columns = (kColumnBytes + sizeof(int32_t)) * static_cast<size_t>(panels_[0].width);
  return columns + (prepacked_ ? 0 : packer_.bytes_for(panels_[0].width) + packer_.scratch_bytes());
}

void GemmWeights::select(int64_t matrix, const Panel& panel, GemmTask& task, std::byte* scratch) const {
  const int64_t all_columns = g_.matrices * padded_columns_;
  const int64_t column = matrix * padded_columns_ + panel.first_column;
  const int32_t* sums = nullptr;
  if (prepacked_) {
    task.panel = packed_.get() + packer_.bytes_for(column);
    sums = reinterpret_cast<const int32_t*>(packed_.get() + packer_.bytes_for(all_columns)) + column;
  } else {
    auto* new_sums = reinterpret_cast<int32_t*>(scratch + kColumnBytes * static_cast<size_t>(panel.width));
    auto* packed = reinterpret_cast<std::byte*>(new_sums + panel.width);
    packer_.pack(source(matrix), panel, packed, new_sums, packed + packer_.bytes_for(panel.width));
    task.panel = packed;
    sums = new_sums;
  }
  const bool ready = columns_.data() != nullptr;
  const Columns columns =
      ready ? columns_at(columns_.data(), all_columns, column) : columns_at(scratch, panel.width, 0);
  if (!ready) fill_columns(matrix, panel, sums, columns);
  task.integer_bias = columns.integer_bias;
  task.scales = columns.scales;
  task.bias = columns.bias;
}

}  // namespace rp::cpu
