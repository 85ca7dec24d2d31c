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
  panels.reserve(static_cast<size_t>(ceil_div(columns, vectors * tier.lanes)));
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

int64_t paired_halves(const Tier& tier, Arithmetic arithmetic, int64_t columns) {
  if (tier.gemm[static_cast<int>(arithmetic)]->paired_by_halves[0].run == nullptr) return 0;
  const int64_t halves = ceil_div(columns, tier.lanes / 2);
  // Of 5, a paired 3 would leave a panel of one vector, which waits for its loads.
  return halves <= 3 ? halves : halves % 2 == 0 ? 0 : halves == 5 ? 1 : 3;
}

std::vector<Panel> choose_paired_panels(const Tier& tier, Arithmetic arithmetic, int64_t columns, int64_t steps,
                                        int64_t rows, int threads) {
  constexpr int64_t kLeastSteps = 8;  // To pay for adding the pairs up.
  const int64_t halves = paired_halves(tier, arithmetic, columns);
  if (halves == 0 || steps < kLeastSteps) return choose_panels(tier, arithmetic, columns, rows, threads);
  const int64_t first = round_up(columns, tier.lanes / 2) - halves * tier.lanes / 2;
  std::vector<Panel> panels = choose_panels(tier, arithmetic, first, rows, threads);
  panels.reserve(panels.size() + 1);  // Every runner keeps these, so they shouldn't double.
  panels.push_back({first, columns - first, round_up(columns - first, tier.lanes),
                    tier.gemm[static_cast<int>(arithmetic)]->paired_by_halves[halves - 1], true});
  return panels;
}

std::vector<Panel> choose_slim_panels(const Tier& tier, Arithmetic arithmetic, int64_t columns) {
  return cut_panels(tier, tier.gemm[static_cast<int>(arithmetic)]->slim_by_width, GemmKernels::kMostVectors, columns);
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

// Each column's depth follows the last one's, as int8.
void PanelPacker::read_byte_columns(const WeightMatrix& matrix, int64_t first, int64_t count, std::byte* values) const {
  const bool is_unsigned = matrix.tensor->type.data == DataType::kUint8;
  const bool transposes =
      matrix.depth_stride != 1 && matrix.column_stride == 1 && tier_.copy.transpose_bytes != nullptr;
  const std::byte* source = matrix.tensor->as<std::byte>() + matrix.offset + first * matrix.column_stride;
  const auto depth = static_cast<size_t>(matrix.run_depth);
  for (int64_t run = 0; run < matrix.runs; ++run, source += matrix.run_depth * matrix.depth_stride) {
    std::byte* start = values + 4 * run * run_steps_;
    if (transposes) {
      tier_.copy.transpose_bytes(source, static_cast<size_t>(matrix.depth_stride), start, bytes_for(1), depth,
                                 static_cast<size_t>(count));
    }
    for (int64_t column = 0; column < count; ++column) {
      const std::byte* from = source + column * matrix.column_stride;
      std::byte* to = start + bytes_for(column);
      std::fill(to + depth, to + 4 * run_steps_, std::byte(is_unsigned ? 0x80 : 0));
      if (matrix.depth_stride == 1) {
        std::memcpy(to, from, depth);
      } else if (!transposes) {
        for (int64_t i = 0; i < matrix.run_depth; ++i) to[i] = from[i * matrix.depth_stride];
      }
    }
  }
  if (is_unsigned)
    tier_.map.flip_top_bits({.inputs = {{values}}, .output = values, .rows = 1, .length = bytes_for(count)});
}

void PanelPacker::pack_plainly(const WeightMatrix& matrix, const Panel& panel, std::byte* packed, int32_t* sums,
                               std::byte* scratch) const {
  const auto step_bytes = static_cast<size_t>(4 * panel.width);
  const auto steps = static_cast<size_t>(steps_);
  const bool plain_floats = matrix.tensor->type.data == DataType::kFloat32;
  const DataType type = matrix.tensor->type.data;
  const std::byte* start =
      matrix.tensor->as<std::byte>() + byte_size(type, matrix.offset + panel.first_column * matrix.column_stride);
  if (plain_floats && matrix.column_stride == 1) {
    if (panel.columns != panel.width) std::memset(packed, 0, bytes_for(panel.width));
    tier_.map.by_opcode[static_cast<int>(Opcode::kClamp)](
        {.inputs = {{start, static_cast<size_t>(4 * matrix.depth_stride)}},
         .output = packed,
         .output_stride = step_bytes,
         .rows = steps,
         .length = static_cast<size_t>(panel.columns),
         .min = Clamp{}.min,
         .max = Clamp{}.max});
    return;
  }
  const auto lanes = static_cast<size_t>(tier_.lanes);
  const size_t column_bytes = byte_size(type, matrix.column_stride);
  const bool already_in_steps =
      matrix.depth_stride == 1 && (plain_floats || (bytes_ && type == DataType::kInt8 && matrix.run_depth % 4 == 0));
  for (int64_t first = 0; first < panel.width; first += tier_.lanes) {
    if (already_in_steps && first + tier_.lanes <= panel.columns) {
      const std::byte* source = start + static_cast<size_t>(first) * column_bytes;
      tier_.copy.transpose_words(source, column_bytes, packed + 4 * first, step_bytes, lanes, steps);
      for (int64_t i = first; bytes_ && i < first + tier_.lanes; ++i, source += column_bytes)
        sums[i] = tier_.bytes.sum_weights(source, bytes_for(1));
      continue;
    }
    const int64_t count = std::min<int64_t>(tier_.lanes, panel.columns - first);
    std::memset(scratch + bytes_for(count), 0, bytes_for(tier_.lanes - count));
    if (bytes_) {
      read_byte_columns(matrix, panel.first_column + first, count, scratch);
      for (int64_t i = 0; i < tier_.lanes; ++i)
        sums[first + i] = tier_.bytes.sum_weights(scratch + bytes_for(i), bytes_for(1));
    }
    for (int64_t i = 0; !bytes_ && i < count; ++i)
      read_float_column(matrix, panel.first_column + first + i, reinterpret_cast<float*>(scratch + bytes_for(i)));
    tier_.copy.transpose_words(scratch, bytes_for(1), packed + 4 * first, step_bytes, lanes, steps);
  }
}

void PanelPacker::pack(const WeightMatrix& matrix, const Panel& panel, std::byte* packed, int32_t* sums,
                       std::byte* scratch) const {
  pack_plainly(matrix, panel, packed, sums, scratch);
  for (int64_t step = 0; panel.paired && step < steps_; step += 2) {
    const auto width = static_cast<size_t>(panel.width);
    uint32_t words[2][(GemmKernels::kMostHalves + 1) / 2 * kMostLanes];
    auto* pairs = reinterpret_cast<uint32_t*>(packed) + step * panel.width;
    for (size_t i = 0; i < 2; ++i) std::copy_n(pairs + i * width, width, words[i]);
    for (size_t i = 0; i < 2 * width; ++i) pairs[i] = words[i % 2][i / 2];
  }
  if (!bytes_ || tier_.bytes.arrange_weights == nullptr) return;
  const auto step_bytes = static_cast<size_t>(4 * panel.width);
  const auto run_steps = static_cast<size_t>(run_steps_);
  for (size_t step = 0; step < static_cast<size_t>(steps_); step += run_steps) {
    tier_.bytes.arrange_weights(packed + step * step_bytes, run_steps, static_cast<size_t>(panel.width / tier_.lanes));
  }
}

}  // namespace rp::cpu
