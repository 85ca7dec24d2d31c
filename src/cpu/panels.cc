#include "cpu/panels.h"

#include <algorithm>
#include <cstring>

#include "base/elements.h"
#include "base/integer.h"
#include "primitives/clamp.h"

namespace rp::cpu {
namespace {

// In half cycles for one step of depth, on a core that starts two multiplications and two loads a cycle.
double step_cost(const GemmKernel& kernel, int64_t vectors, int64_t rows) {
  constexpr int64_t kLatency = 8;
  const int64_t tile_rows = std::min<int64_t>(kernel.rows, rows);
  const int64_t products = tile_rows * vectors;
  const int64_t loads = tile_rows + vectors + 1;
  return (static_cast<double>(std::max({products, loads, kLatency})) + 0.1 * static_cast<double>(loads)) /
         static_cast<double>(tile_rows);
}

std::vector<Panel> cut_panels(const Tier& tier, const GemmKernel* kernels, int64_t vectors, int64_t columns) {
  std::vector<Panel> panels;
  for (int64_t first = 0; first < columns; first += vectors * tier.lanes) {
    const int64_t count = std::min(vectors * tier.lanes, columns - first);
    panels.push_back({first, count, round_up(count, tier.lanes), kernels[ceil_div(count, tier.lanes) - 1]});
  }
  return panels;
}

}  // namespace

std::vector<Panel> choose_panels(const Tier& tier, Arithmetic arithmetic, int64_t columns, int64_t rows, int threads) {
  const GemmKernel* kernels = tier.gemm[static_cast<int>(arithmetic)]->by_width;
  const int64_t vectors = ceil_div(columns, tier.lanes);
  // All but the smallest row counts get the same panels, so that plans for other shapes share them.
  const int64_t typical_rows = rows <= 2 ? 1 : 64;
  int64_t best = 1;
  double best_cost = 0;
  for (int64_t width = 1; width <= GemmKernels::kMostVectors && kernels[width - 1].run != nullptr; ++width) {
    const int64_t full = vectors / width;
    const int64_t rest = vectors % width;
    const double each = step_cost(kernels[width - 1], width, typical_rows);
    double cost = static_cast<double>(full) * each + (rest != 0 ? step_cost(kernels[rest - 1], rest, typical_rows) : 0);
    if (threads > 1 && rows < kRowsWorthSharing * threads) {
      cost = std::max(cost, each * static_cast<double>(round_up(full, threads)));
    }
    if (width == 1 || cost <= best_cost) {
      best = width;
      best_cost = cost;
    }
  }
  return cut_panels(tier, kernels, best, columns);
}

std::vector<Panel> choose_matrix_panels(const Tier& tier, Arithmetic arithmetic, int64_t columns) {
  return cut_panels(tier, tier.matrix->by_width[static_cast<int>(arithmetic)], MatrixKernels::kMostVectors, columns);
}

PanelPacker::PanelPacker(const Tier& tier, bool bytes, int64_t runs, int64_t run_depth)
    : tier_(tier), bytes_(bytes), run_steps_(bytes ? ceil_div(run_depth, 4) : run_depth), steps_(runs * run_steps_) {}

void PanelPacker::read_float_column(const WeightMatrix& matrix, int64_t column, float* values) const {
  const Tensor& tensor = *matrix.tensor;
  const int64_t first = matrix.offset + column * matrix.column_stride;
  const float scale = tensor.type.scale_at(matrix.first_channel + column);
  const auto zero_point = static_cast<float>(tensor.type.zero_point_at(matrix.first_channel + column));
  const MapKernels::Function load = tensor.type.data == DataType::kFloat16 ? tier_.map.load_half
                                    : tensor.type.data == DataType::kInt8  ? tier_.map.load_int8
                                                                           : nullptr;
  if (load != nullptr && matrix.depth_stride == 1) {
    return load({.inputs = {{tensor.as<std::byte>() + byte_size(tensor.type.data, first)}},
                 .output = reinterpret_cast<std::byte*>(values),
                 .rows = 1,
                 .length = static_cast<size_t>(steps_),
                 .p = {scale, zero_point}});
  }
  constexpr int64_t kBatch = 64;
  double stored[kBatch];
  for (int64_t start = 0; start < steps_; start += kBatch) {
    const int64_t count = std::min(kBatch, steps_ - start);
    read_elements(tensor, first + start * matrix.depth_stride, matrix.depth_stride, count, stored);
    for (int64_t i = 0; i < count; ++i) values[start + i] = static_cast<float>((stored[i] - zero_point) * scale);
  }
}

void PanelPacker::read_byte_column(const WeightMatrix& matrix, int64_t column, std::byte* values) const {
  const bool is_unsigned = matrix.tensor->type.data == DataType::kUint8;
  const std::byte* source = matrix.tensor->as<std::byte>() + matrix.offset + column * matrix.column_stride;
  for (int64_t run = 0; run < matrix.runs; ++run, source += matrix.run_depth * matrix.depth_stride) {
    std::byte* target = values + 4 * run * run_steps_;
    std::fill(target + matrix.run_depth, target + 4 * run_steps_, std::byte(is_unsigned ? 0x80 : 0));
    if (matrix.depth_stride == 1) {
      std::memcpy(target, source, static_cast<size_t>(matrix.run_depth));
    } else {
      for (int64_t i = 0; i < matrix.run_depth; ++i) target[i] = source[i * matrix.depth_stride];
    }
  }
  if (is_unsigned) {
    tier_.map.flip_top_bits({.inputs = {{values}}, .output = values, .rows = 1, .length = bytes_for(1)});
  }
}

void PanelPacker::pack(const WeightMatrix& matrix, const Panel& panel, std::byte* packed, int32_t* sums,
                       std::byte* scratch) const {
  const auto step_bytes = static_cast<size_t>(4 * panel.width);
  const auto steps = static_cast<size_t>(steps_);
  const bool plain_floats = matrix.tensor->type.data == DataType::kFloat32;
  const std::byte* floats = matrix.tensor->as<std::byte>() +
                            (plain_floats ? 4 * (matrix.offset + panel.first_column * matrix.column_stride) : 0);
  if (plain_floats && matrix.column_stride == 1) {
    if (panel.columns != panel.width) std::memset(packed, 0, bytes_for(panel.width));
    tier_.map.by_opcode[static_cast<int>(Opcode::kClamp)](
        {.inputs = {{floats, static_cast<size_t>(4 * matrix.depth_stride)}},
         .output = packed,
         .output_stride = step_bytes,
         .rows = steps,
         .length = static_cast<size_t>(panel.columns),
         .min = Clamp{}.min,
         .max = Clamp{}.max});
    return;
  }
  const auto lanes = static_cast<size_t>(tier_.lanes);
  for (int64_t first = 0; first < panel.width; first += tier_.lanes) {
    if (plain_floats && matrix.depth_stride == 1 && first + tier_.lanes <= panel.columns) {
      tier_.copy.transpose_words(floats + 4 * first * matrix.column_stride,
                                 static_cast<size_t>(4 * matrix.column_stride), packed + 4 * first, step_bytes, lanes,
                                 steps);
      continue;
    }
    for (int64_t column = first; column < first + tier_.lanes; ++column) {
      std::byte* values = scratch + bytes_for(column - first);
      if (column >= panel.columns) {
        std::memset(values, 0, bytes_for(1));
      } else if (bytes_) {
        read_byte_column(matrix, panel.first_column + column, values);
      } else {
        read_float_column(matrix, panel.first_column + column, reinterpret_cast<float*>(values));
      }
      if (bytes_) sums[column] = tier_.bytes.sum_weights(values, bytes_for(1));
    }
    tier_.copy.transpose_words(scratch, bytes_for(1), packed + 4 * first, step_bytes, lanes, steps);
  }
  if (!bytes_ || tier_.bytes.arrange_weights == nullptr) return;
  const auto run_steps = static_cast<size_t>(run_steps_);
  for (size_t step = 0; step < steps; step += run_steps) {
    tier_.bytes.arrange_weights(packed + step * step_bytes, run_steps, static_cast<size_t>(panel.width) / lanes);
  }
}

}  // namespace rp::cpu
